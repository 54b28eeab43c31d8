from xml.etree import ElementTree

from harness.report.annotations import annotations
from harness.report.junit import as_junit
from harness.report.model import Entry, Report


def failure(test, **keys):
    return Entry(id="tools.runs", verdict="fail", blame="plugin", test=test, **{"message": "boom"} | keys)


def test_a_finding_is_shown_once_at_its_line_and_its_text_stays_text():
    keys = {"message": "100%\n::stop-commands::x", "source": "src/a,b.ts:41", "cause": "same"}
    (line,) = annotations(Report(checks=[failure("a", **keys), failure("b", **keys)]), "packages/笔记")
    assert line.startswith(
        "::error file=packages/笔记/src/a%2Cb.ts,line=41,title=dsh-e2e%3A tools.runs::tools.runs: 100%25"
    )
    assert "\n" not in line


def test_a_finding_without_a_line_names_no_file():
    assert "file=" not in next(annotations(Report(checks=[failure("a")]), "."))


def test_junit_has_times():
    suite = ElementTree.fromstring(as_junit(Report(checks=[failure("a"), failure("b")], seconds={"a": 1.5, "b": 2})))[0]
    assert [each.get("time") for each in (suite, *suite)] == ["3.500", "1.500", "2.000"]
