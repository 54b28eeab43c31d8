import re
from xml.etree import ElementTree

import pytest

from harness.report.annotations import annotations
from harness.report.junit import as_junit
from harness.report.model import Entry, Report
from harness.report.terminal import summary


def failure(test, **keys):
    return Entry(id="tools.runs", verdict="fail", blame="plugin", test=test, **{"message": "boom"} | keys)


def test_a_finding_is_shown_once_at_its_line_and_its_text_stays_text(tmp_path, write_plugin):
    folder = write_plugin(folder="packages/笔记")
    keys = {"message": "100%\n::stop-commands::x", "source": "src/a,b.ts:41", "cause": "same"}
    (line,) = annotations(Report(checks=[failure("a", **keys), failure("b", **keys)]), tmp_path, folder)
    assert line.startswith(
        "::error file=packages/笔记/src/a%2Cb.ts,line=41,title=dsh-e2e%3A tools.runs::tools.runs: 100%25"
    )
    assert "\n" not in line


def test_a_finding_without_a_line_names_no_file(tmp_path):
    assert "file=" not in next(annotations(Report(checks=[failure("a")]), tmp_path, tmp_path))


def test_each_plugin_of_a_workspace_has_its_own_folder(tmp_path, write_plugin):
    for name in "ab":
        write_plugin(folder=f"packages/{name}", name=name)
    report = Report(checks=[failure(name, plugin=name, source="index.js:3") for name in ("a", "b", "from-npm")])
    places = [line.split(",")[0].split("=")[1] for line in annotations(report, tmp_path, tmp_path)]
    assert places[:2] == ["packages/a/index.js", "packages/b/index.js"]
    assert "index.js" not in places[2]


@pytest.mark.parametrize(
    "line", ["::error::x", " \u3000::stop-commands::x", "at ##[error]x", "##vso[task.complete]", "##teamcity[message]"]
)
def test_a_line_that_looks_like_a_ci_command_stays_text(tmp_path, line):
    shown = summary(Report(checks=[failure("a", message=f"the build failed:\n{line}")]), tmp_path)
    assert line.strip() in shown.replace("\\", "")
    assert not re.search(r"(?m)^\s*::|##\w*\[", shown)


def test_junit_has_times():
    suite = ElementTree.fromstring(as_junit(Report(checks=[failure("a"), failure("b")], seconds={"a": 1.5, "b": 2})))[0]
    assert [each.get("time") for each in (suite, *suite)] == ["3.500", "1.500", "2.000"]
