"""Which files pytest takes as scenarios, and in which order. No host starts here."""

import pytest

GOOD = "dsh-scenario: 1\nsteps: [new]\n"
STRANGERS = {
    "docker-compose.yml": b"services: {web: {image: x}}\n",
    "molecule.yml": b"scenario: {name: default}\nsteps: []\n",
    "workflow.yaml": b"jobs:\n  dsh-scenario:\n    steps: []\n",
    "template.yaml": b"{{- if .Values }}\n\t: [\n",
    "binary.yaml": bytes(range(256)),
    "dsh-e2e.yaml": b"rows: {}\n",
    "empty.yaml": b"",
}


def collected(pytester, *arguments):
    run = pytester.inline_run("--collect-only", "-pno:asyncio", *arguments)
    return [item.nodeid for item in run.getcall("pytest_collection_finish").session.items]


def test_only_scenarios_are_collected_from_a_folder(pytester):
    for name, content in STRANGERS.items():
        (pytester.path / name).write_bytes(content)
    for name, encoding in {"a.yaml": "utf-8", "b.YML": "utf-8-sig", "c 场景.yml": "utf-16"}.items():
        (pytester.path / name).write_text(GOOD, encoding=encoding, newline="\r\n")
    (pytester.path / "d.yaml").write_text('{\n  "dsh-scenario": 1,\n  "steps": ["new"]\n}', encoding="utf-8")

    (saved := pytester.path / "reports/run/hunt/log.valid").mkdir(parents=True)
    (saved / "scenario.yaml").write_text(GOOD, encoding="utf-8")
    (pytester.path / "reports/run/report.json").write_text("{}", encoding="utf-8")

    expected = [f"{name}::scenario" for name in ("a.yaml", "b.YML", "c 场景.yml", "d.yaml")]
    assert collected(pytester, "-m", "e2e") == expected


def test_scenarios_that_share_a_host_run_together_and_one_that_spoils_it_last(pytester):
    spoils = "dsh-scenario: 1\nsteps: [{patch: []}]\n"
    pytester.makefile(".yaml", a=spoils, b=GOOD + "env: {A: 1}", c=GOOD, d=GOOD + "env: {A: 1}")
    assert [name[0] for name in collected(pytester)] == ["c", "a", "b", "d"]


def test_a_scenario_runs_once_for_each_host(pytester):
    pytester.makefile(".yaml", a=GOOD)
    assert len(collected(pytester, "--dsh-host=0.2.1rc2", "--dsh-host=0.1.5rc1")) == 2


@pytest.mark.parametrize("workers", [[], ["--", "-n", "2"]], ids=["alone", "xdist"])
def test_every_mistake_is_reported_before_any_host_starts(run_cli, tmp_path, workers):
    for name, text in {"a.yaml": GOOD, "b.yaml": GOOD + "titel: x", "c.txt": "services: {}"}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    run = run_cli("run", "a.yaml", "b.yaml", "c.txt", *workers)

    assert run.code == 2
    assert "b.yaml:3: titel: unknown key 'titel'. Did you mean 'title'?" in run.output
    assert "c.txt:1: not a scenario" in run.output
    assert "passed" not in run.output


def test_under_pytest_a_mistake_stops_only_a_run_that_selects_the_file(pytester):
    pytester.makefile(".yaml", broken=GOOD + "titel: x")
    pytester.makepyfile(test_unit="def test_unit(): pass")
    assert pytester.runpytest_subprocess("-m", "not e2e").ret == 0
    assert pytester.runpytest_subprocess().ret == 2


@pytest.mark.parametrize(
    ("name", "text"),
    [
        *(
            ("a.yaml", GOOD.replace("dsh-scenario:", slip))
            for slip in ("dsh_scenario:", "DSH-senario:", "dsh-scenario：")
        ),
        ("a.yaml", "---\n  dsh-scenario: 1\n  steps: [new]\n"),
        ("a.yaml", "# long\r" * 20_000 + GOOD),
        ("a.yaml", '{"steps": ["new"], "dsh-scenario": 1}'),
        ("a.yaml.txt", GOOD),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_slip_does_not_hide_a_scenario(pytester, name, text):
    (pytester.path / name).write_text(text, encoding="utf-8", newline="")
    assert collected(pytester) == [f"{name}::scenario"]


def test_our_own_command_also_finds_steps_without_the_first_key(run_cli, tmp_path):
    for name, content in STRANGERS.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "a.yaml").write_text("steps:\n  # first\n  - new: standard\n", encoding="utf-8")
    run = run_cli("run", ".")
    assert (run.code, run.output.count("error:"), "a.yaml:1: add the key 'dsh-scenario'" in run.output) == (2, 1, True)
