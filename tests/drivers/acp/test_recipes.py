import pytest

from harness.drivers.acp.account import require_account
from harness.drivers.acp.recipe import choose, known_engines
from harness.system.errors import Unavailable, UsageError


@pytest.mark.parametrize("name", known_engines())
def test_a_shipped_recipe_pins_what_it_installs(name):
    recipe = choose(f" {name.upper()} ").recipe
    assert all(package.replace("${version}", recipe.version)[-1].isdigit() for package in recipe.npm)
    assert recipe.lacks is not None or not recipe.command


async def test_a_users_recipe_runs_with_its_files_and_environment(tmp_path, bench_for, run_suite_test):
    folder = tmp_path / "我的 引擎"
    folder.mkdir()
    (folder / "start.py").write_text(
        "import runpy; runpy.run_module('harness.drivers.acp.scripted', run_name='__main__')", "utf-8"
    )
    lines = [
        'command: ["${python}", "${recipe}/start.py"]',
        'env: {OPENAI_BASE_URL: "${model.url}/v1", OPENAI_API_KEY: "${model.key}"}',
        "files: {.scripted/faults.json: [no-skills]}",
        "lacks: [skills]",
    ]
    (folder / "mine.yaml").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    async with bench_for(str(folder / "mine.yaml")) as bench:
        cases = [await run_suite_test(bench, test) for test in ("shakes_hands", "skill")]
    assert [cell.text for case in cases for cell in case.report.cells] == ["yes", "no"]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("version: 1\ncomand: [a]", r"mine.yaml:2: .*Did you mean 'command'"),
        ("env: {A: b}", "add the key 'command'"),
        ("command: my-agent acp", r"mine.yaml:1: command: .*list"),
        ("command: [a]\nlacks: [htp]", r"mine.yaml:2: .*'http'"),
        ("command: [a]\nfiles: {../x: y}", "without '..'"),
        ("command: [a]\nnpm: [--global]", r"mine.yaml:2: npm"),
        ("command: [a]\nenv:\n  URL: ${model.uri}", r"mine.yaml:3: .*Did you mean 'model.url'"),
        ('command: ["a\\0"]', r"mine.yaml:1: command"),
    ],
)
def test_a_mistake_in_a_recipe_is_shown_with_its_place(tmp_path, text, says):
    (tmp_path / "mine.yaml").write_text(text, "utf-8")
    with pytest.raises(UsageError, match=says):
        choose(str(tmp_path / "mine.yaml"))


@pytest.mark.parametrize(
    ("spec", "says"),
    [
        ("scripted:die", "Did you mean 'dies'"),
        ("omp:dies", "only :own"),
        ("dsh:own", "no `own_command`"),
        ("[omp, acp]", "JSON list"),
        ("[]", "JSON list"),
        ("missing.yaml", "cannot read it"),
    ],
)
def test_a_wrong_engine_name_is_explained(spec, says):
    with pytest.raises(UsageError, match=says):
        choose(spec)


@pytest.mark.parametrize("words", ["No funds", "Please log in", "Run `cmd login`", "Insufficient Balance", "余额不足"])
def test_words_that_ask_for_an_account(words):
    with pytest.raises(Unavailable, match=words):
        require_account(words)


@pytest.mark.parametrize("words", ["Internal error", "see the log in /tmp/x", "no such plugin", "a design in progress"])
def test_words_that_do_not(words):
    assert require_account(words) is None
