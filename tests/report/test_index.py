"""The index of checks is current, and reports lead to it."""

from harness.report import index
from harness.report.html import as_html
from harness.report.markdown import as_markdown
from harness.report.model import Entry, Report
from harness.report.terminal import summary
from harness.system.paths import CHECK_INDEX


def test_the_page_is_the_generated_one():
    assert CHECK_INDEX.read_text(encoding="utf-8") == index.as_page(), "run `python -m harness.report.index`"


def test_reports_explain_the_checks_that_did_not_pass_and_no_others(tmp_path):
    verdicts = {"page.legible": "fail", "boot.ready": "pass", "../mine.own": "fail"}
    report = Report(checks=[Entry(id=id, test=id, verdict=verdict, message=id) for id, verdict in verdicts.items()])
    page, markdown = as_html(report, tmp_path), as_markdown(report)

    assert page.count('href="#check-') == page.count('id="check-') == page.count('"#check-page.legible"') == 1
    for text in (page, markdown):
        assert index.entries("page")["page.legible"].cause in text
        assert index.entries("boot")["boot.ready"].means not in text
    assert str(CHECK_INDEX) in summary(report, tmp_path)
