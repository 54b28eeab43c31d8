from harness.report.contributions import Contribution, with_news
from harness.report.html import as_html
from harness.report.model import Report
from harness.report.terminal import summary


def state_after(*states):
    (merged,) = with_news([], [Contribution("p", "tool", "t", state) for state in states])
    return merged.state


def test_a_failure_stands_and_what_ran_is_not_forgotten():
    assert state_after("not exercised", "partly", "ok") == "ok"
    assert state_after("ok", "fail", "ok") == "fail"
    assert state_after("partly", "not exercised") == "partly"


def test_the_terminal_and_the_page_list_them_as_text(tmp_path):
    hook = Contribution("dsh-notes", "hook", "<b>start</b>", "not exercised", "nothing caused it")
    report = Report(contributions=[Contribution("dsh-notes", "tool", "note_add", "fail", "TypeError"), hook])

    lines = [" ".join(line.split()) for line in summary(report, tmp_path).splitlines()]

    assert lines[2:4] == ["tool note_add FAIL TypeError", "hook <b>start</b> not exercised nothing caused it"]
    assert "&lt;b&gt;start&lt;/b&gt;" in as_html(report, tmp_path)
