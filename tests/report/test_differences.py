"""How the reports show a comparison."""

from harness.evidence.behaviour import Difference, Example
from harness.report.differences import as_text
from harness.report.html import as_html
from harness.report.markdown import as_markdown
from harness.report.model import Comparison, Entry, Report

PLACE = {"plugin": "notes", "host": "0.2.0", "against": "dsh 0.1.0"}


def all_formats(report, folder):
    return ["\n".join(as_text(report)), as_markdown(report), as_html(report, folder)]


def test_what_could_not_be_played_is_never_shown_as_no_difference(tmp_path):
    report = Report(comparisons=[Comparison(**PLACE, failures=["everything, as it did not start"])])
    for text in all_formats(report, tmp_path):
        assert "as it did not start" in text
        assert "no difference" not in text.lower()


def test_both_sides_are_shown_as_text_and_with_their_pictures(tmp_path):
    (tmp_path / "differences").mkdir()
    (tmp_path / "differences" / "a.jpg").write_bytes(b"old")
    example = Example("on the screen start", "<b>a|b</b>", "@someone", ("differences/a.jpg", "../../outside.jpg"))
    difference = Difference(**PLACE, kind="slot", name="sidebar", what="text", examples=(example,))
    text, markdown, html = all_formats(Report(comparisons=[Comparison(**PLACE)], differences=[difference]), tmp_path)
    assert "- <b>a|b</b>\n         + @someone" in text
    assert r"| slot sidebar | text | `<b>a\|b</b>` | `@someone` | on the screen start |" in markdown
    assert ("<b>a|b" in html, html.count("data:image/jpeg;base64,")) == (False, 1)


def test_what_fails_on_the_newer_host_alone_comes_before_what_fails_on_both(tmp_path):
    def failure(cause, host):
        return Entry(
            id="a.b", test="t", verdict="fail", message=cause, cause=cause, host=host, plugin="notes", trial="x"
        )

    checks = [failure("always", "0.1.0"), failure("always", "0.2.0"), failure("newly", "0.2.0")]
    report = Report(checks=checks, comparisons=[Comparison(**PLACE, old_host="0.1.0")])
    for text in all_formats(report, tmp_path):
        places = [text.index(words) for words in ("Fails only on dsh 0.2.0", "newly", "Fails on both")]
        assert places == sorted(places)
