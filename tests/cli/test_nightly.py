"""`nightly`, shards and `merge`, as a user runs them. Most of the tests that they run here need no host."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from harness.cli.nightly import ENGINES
from harness.report.folder import RunFolder
from harness.report.merge import merge, read_runs
from harness.report.model import Entry, Report, read_report
from harness.system.errors import UsageError

# A verdict is the next of those that verdicts.json lists for the test, and the last of them from then on.
TESTS = """
import json
from pathlib import Path

import pytest

from harness.checks.result import Result
from harness.evidence.store import Store

VERDICTS = json.loads(Path("verdicts.json").read_bytes())


@pytest.mark.parametrize("name", VERDICTS)
def test_it(dsh_case, dsh_settings, tmp_path, name):
    dsh_case.note(f"hosts {dsh_settings.hosts}, engines {dsh_settings.engines}")
    dsh_case.stores.append(Store(tmp_path))
    dsh_case.stores[0].event(f"evidence of {name}")
    verdict = VERDICTS[name].pop(0) if VERDICTS[name][1:] else VERDICTS[name][0]
    dsh_case.record(Result(id="turn.ends", verdict=verdict, message=f"{name} 说"))
"""
NO_INDEX = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": ""}
MIXED = {"a": ["pass"], "b": ["fail"], "c": ["inconclusive"], "d": ["fail"], "e": ["pass"]}


@pytest.fixture
def verdicts(tmp_path):
    (tmp_path / "test_mine.py").write_text(TESTS, encoding="utf-8")
    return lambda **given: (tmp_path / "verdicts.json").write_text(json.dumps(given), encoding="utf-8")


def outcomes(report):
    return sorted((entry.test, entry.id, entry.verdict, entry.evidence, entry.again) for entry in report.checks)


def test_the_second_night_says_what_changed_and_what_is_flaky(run_cli, verdicts):
    verdicts(steady=["pass"], mended=["fail"], shaky=["pass"], broken=["fail"])
    first = run_cli("nightly", "test_mine.py", "--dsh", "0.2.1rc2")
    assert first.code == 1
    assert "no earlier nightly run" in first.output

    verdicts(steady=["pass"], mended=["pass"], shaky=["pass", "fail", "pass"], broken=["fail"])
    second = run_cli("nightly", "test_mine.py", "--dsh", "0.2.1rc2", "--repeat", "3")

    assert second.code == 1
    assert second.folder != first.folder
    assert [(change.kind, change.test) for change in second.report.changes] == [
        ("newly failing", "test_mine.py::test_it[shaky]"),
        ("fixed", "test_mine.py::test_it[mended]"),
    ]
    for name in ("summary.md", "report.html"):
        text = (second.folder / name).read_text(encoding="utf-8")
        for words in ("newly failing", "flaky: failed 1 of 3", "broken: failed 3 of 3"):
            assert words in text
            assert words in second.output
    assert 'tests="12" failures="4"' in (second.folder / "junit.xml").read_text(encoding="utf-8")
    assert "repeat@" not in second.problems[0].again


def test_an_interrupted_night_is_not_what_the_next_is_compared_with(run_cli, verdicts, tmp_path):
    verdicts(a=["pass"])
    (tmp_path / "test_stop.py").write_text("def test_stop(dsh_case): raise KeyboardInterrupt", encoding="utf-8")
    run = run_cli("nightly", "test_mine.py", "test_stop.py", "--dsh", "0.2.1rc2")
    assert (run.code, [entry.id for entry in run.problems]) == (3, ["scenario.finished"])
    assert not (tmp_path / "reports" / "last-nightly.json").exists()


def test_from_cron_with_no_network_the_pinned_host_still_runs(verdicts, tmp_path):
    verdicts(a=["pass"])
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "last-nightly.json").write_text("{", encoding="utf-8")
    command = [shutil.which("dsh-e2e", path=Path(sys.executable).parent), "nightly", "test_mine.py", "--report-dir=out"]
    env = {"PATH": os.defpath, "HOME": str(tmp_path), **NO_INDEX}

    done = subprocess.run(command, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=600)

    report = read_report(tmp_path / "out")
    assert done.returncode == 3, done
    assert [(entry.id, entry.verdict) for entry in report.checks] == [
        ("turn.ends", "pass"),
        ("install.host", "inconclusive"),
    ]
    assert report.notes[0] == f"hosts ('0.2.1rc2',), engines {tuple(ENGINES)}"
    assert "could not be read" in report.notes[1]
    assert read_report(tmp_path / "out" / "last-nightly.json") == report


def test_every_engine_that_can_be_installed_runs_at_night():
    recipes = Path(sys.modules["harness"].__file__).with_name("drivers") / "acp" / "recipes"
    assert {path.stem for path in recipes.glob("*.yaml")} - set(ENGINES) == {"commandcode"}


@pytest.mark.turns_red("scenario.finished")
def test_workers_and_shards_give_the_report_of_one_plain_run(run_cli, verdicts, tmp_path, red):
    verdicts(**MIXED)
    plain = run_cli("run", "test_mine.py")
    workers = run_cli("run", "test_mine.py", "--", "-n", "2")
    assert (workers.code, outcomes(workers.report)) == (plain.code, outcomes(plain.report))
    assert len(list((tmp_path / "reports").glob("2*"))) == 2
    assert all((workers.folder / name).is_file() for entry in workers.problems for name in entry.evidence)

    for number in (1, 2):
        run_cli("run", "test_mine.py", f"--shard={number}/2", f"--report-dir=机器 shards/{number}")
    half = merge(read_runs([tmp_path / "机器 shards" / "1"]), tmp_path / "half")
    red(half.checks[-1], "no report of shard 2/2", verdict="inconclusive")

    merged = run_cli("merge", "机器 shards", "机器 shards/1/report.json", "--previous", plain.folder)
    shutil.rmtree(tmp_path / "机器 shards")
    assert (merged.code, outcomes(merged.report)) == (plain.code, outcomes(plain.report))
    assert "No change since" in merged.output
    assert all((merged.folder / name).is_file() for entry in merged.problems for name in entry.evidence)
    assert "evidence of d" in (merged.folder / "report.html").read_text(encoding="utf-8")


def test_a_crashed_worker_is_in_the_report(run_cli, verdicts, tmp_path):
    verdicts(a=["pass"])
    (tmp_path / "test_crash.py").write_text("import os\ndef test_crash(dsh_case): os._exit(1)", encoding="utf-8")
    run = run_cli("run", "test_mine.py", "test_crash.py", "--", "-n", "1")
    assert run.code == 1
    assert "test_crash.py::test_crash" in run.problems[0].message


def run_with_evidence(folder, text, *more):
    (folder / "t").mkdir(parents=True)
    (folder / "t" / "host.log").write_text(text, encoding="utf-8")
    failure = Entry(id="boot.ready", test="a.py", verdict="fail", message=text, evidence=("t/host.log", *more))
    RunFolder(folder.parent, folder.name).write(Report(checks=[failure]))
    return folder


def test_merged_runs_keep_their_own_evidence_and_no_other_file(tmp_path):
    (tmp_path / "private.log").touch()
    runs = [run_with_evidence(tmp_path / name, name, "t/../../private.log") for name in ("linux", "windows")]
    target = tmp_path / "deep" / "all"

    merged = merge(read_runs(runs), target)

    logs = [[(target / name).read_text(encoding="utf-8") for name in entry.evidence] for entry in merged.checks]
    assert logs == [["linux"], ["windows"]]
    assert not list((tmp_path / "deep").rglob("private.log"))
    assert "1 evidence file(s) of linux were not found" in merged.notes[0]
    with pytest.raises(UsageError, match="holds one of the reports"):
        merge(read_runs(runs), runs[0])


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["merge", "nowhere"], "nowhere: not a report"),
        (["nightly", "--previous", "nowhere"], "nowhere: not a report"),
        (["run", "presets", "--shard", "3/2"], "such as 2/3"),
        (["run", "presets", "--repeat", "0"], "from 1 to 1000"),
    ],
)
def test_bad_usage(run_cli, tmp_path, arguments, says):
    run = run_cli(*arguments)
    assert (run.code, says in run.output) == (2, True), run.output
    assert not (tmp_path / "reports").exists()


@pytest.mark.nightly
def test_two_workers_give_the_same_verdicts_on_the_real_host(run_cli, tmp_path):
    (tmp_path / "dsh-e2e.yaml").write_text("timeouts: {boot: 240, turn: 240}", encoding="utf-8")
    wrong = tmp_path / "dsh-e2e-expected" / "0.2.1rc2" / sys.platform / "ptc.txt"
    wrong.parent.mkdir(parents=True)
    wrong.write_text("no_such_tool\n", encoding="utf-8")

    plain, workers = run_cli("run", "presets"), run_cli("run", "presets", "--", "-n", "2")

    assert (plain.code, workers.code) == (1, 1)
    assert [outcome[:3] for outcome in outcomes(workers.report)] == [outcome[:3] for outcome in outcomes(plain.report)]
    assert {entry.missing for entry in workers.problems} == {("no_such_tool",)}
    assert (workers.report.versions, workers.report.repairs) == (plain.report.versions, plain.report.repairs)
