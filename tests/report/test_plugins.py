"""The table of plugin by host, the badges, and what a run leaves in a repository."""

import json
import subprocess

import pytest

from harness.report.folder import RunFolder
from harness.report.html import as_html
from harness.report.markdown import as_markdown
from harness.report.model import Entry, Report
from harness.report.plugins import by_host
from harness.report.terminal import summary

OLD, NEW = "0.1.5rc1", "0.2.1rc2"


def result(source, plugin, host, verdict="pass", blame=None):
    test = f"plugin/catalogue.py::test_alone[dsh@{host}-{source}]"
    facts = {"blame": blame} if blame else {}
    return Entry(id="boot.ready", test=test, verdict=verdict, message="", plugin=plugin, host=host, **facts)


@pytest.fixture
def report():
    return Report(
        checks=[
            result("notes", "@me/notes", NEW),
            result("notes", "@me/notes", OLD),
            result("notes", "@me/notes", OLD, "fail", "plugin"),
            result("clock 1", "clock", NEW),
            result("clock 1", None, OLD, "fail", "host"),
            result("clock 2", "clock", NEW),
            result("坏的", None, NEW, "inconclusive", "unknown"),
            result("hostile", "../../escape", NEW),
        ]
    )


def test_the_table_says_where_each_works_and_holds_no_fault_of_the_host_against_it(report):
    assert by_host(report) == [
        ["", OLD, NEW],
        ["../../escape", "-", "pass"],
        ["@me/notes", "FAIL boot.ready", "pass"],
        ["clock (clock 1)", "inconclusive boot.ready", "pass"],
        ["clock (clock 2)", "-", "pass"],
        ["坏的", "-", "inconclusive boot.ready"],
    ]


def test_every_format_opens_with_it(report, tmp_path):
    assert summary(report, tmp_path).startswith("plugins by host")
    assert as_markdown(report).split("\n## ")[1].startswith("plugins by host")
    assert as_html(report, tmp_path).split("<h2>")[1].startswith("Plugins by host")


def test_one_plugin_on_one_host_needs_no_table():
    assert by_host(Report(checks=[result("notes", "notes", NEW)])) == []


def test_each_package_gets_a_badge_inside_the_report(report, tmp_path):
    RunFolder(tmp_path, "a/b/run").write(report)
    files = {path.relative_to(tmp_path).as_posix(): path for path in tmp_path.rglob("*.json")}
    assert files.keys() == {f"a/b/run/{name}.json" for name in ("report", "badges/@me/notes", "badges/clock")}
    assert json.loads(files["a/b/run/badges/@me/notes.json"].read_bytes()) == {
        "schemaVersion": 1,
        "label": "dsh-e2e",
        "message": f"passes on {NEW}; fails on {OLD}",
        "color": "yellow",
    }


def test_reports_leave_git_status_clean_and_hide_nothing_of_the_users(report, tmp_path):
    def untracked():
        command = ["git", "status", "--porcelain", "--untracked-files=all"]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=True).stdout

    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    RunFolder(tmp_path).write(report)
    assert untracked() == ""
    (tmp_path / "reports" / "sales.md").touch()
    assert untracked() == "?? reports/sales.md\n"
