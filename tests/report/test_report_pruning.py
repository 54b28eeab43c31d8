import shutil

import pytest

from harness.report import retention
from harness.report.folder import RunFolder
from harness.report.model import Report


@pytest.fixture(autouse=True)
def _keep_two(monkeypatch):
    monkeypatch.setattr(retention, "KEPT_RUNS", 2)


def finished_run(base, given=None):
    folder = RunFolder(base, given)
    folder.write(Report())
    return folder.path


def test_only_the_newest_runs_stay(tmp_path):
    runs = [finished_run(tmp_path) for _ in range(5)]
    assert [run.exists() for run in runs] == [False, False, False, True, True]
    assert (tmp_path / "reports" / "latest").resolve() == runs[-1]


def test_a_run_stays_while_it_is_being_written_and_goes_once_it_was_killed(tmp_path):
    slow = RunFolder(tmp_path)
    slow.create()
    path = slow.path
    for _ in range(3):
        finished_run(tmp_path)
    assert path.exists()

    del slow
    finished_run(tmp_path)
    assert not path.exists()


def test_what_is_not_our_own_run_stays(tmp_path):
    first = finished_run(tmp_path)
    reports = first.parent
    others = [
        shutil.copytree(first, reports / "20200101-000000-abcd"),
        finished_run(tmp_path).rename(reports / "keep me"),
        finished_run(tmp_path, "reports/20200101-000001-abcd"),
        reports / "coverage",
        reports / "notes.txt",
    ]
    others[-2].mkdir()
    others[-1].touch()
    for _ in range(3):
        finished_run(tmp_path)

    assert not first.exists()
    assert all(path.exists() for path in others)
