"""The gallery of the HTML report, from a stored record."""

from harness.evidence.screen import JOURNAL, Control, Moment, Use, Visit
from harness.evidence.store import Store
from harness.report.html import as_html
from harness.report.model import Entry, Report


def test_each_picture_stands_once_with_its_caption_as_text(tmp_path):
    store = Store(tmp_path / "test")
    (store.folder / "a.jpg").write_bytes(b"first!")
    (store.folder / "b.jpg").write_bytes(b"second")
    (tmp_path / "private.jpg").write_bytes(b"secret")
    use = Use(control=Control("a", "button", "<b>Open</b>"), pictures={"dark": "b.jpg", "light": "../private.jpg"})
    arrival = Moment(pictures={"light": "a.jpg"})
    store.append(
        JOURNAL, Visit(plugin="p", screen="settings/a", language="zh", drawn=["a"], arrival=arrival, uses=[use])
    )
    with store.journal(JOURNAL).open("ab") as journal:
        journal.write(b'{"cut')
    evidence = ("test/a.jpg", "test/b.jpg", f"test/{JOURNAL}.jsonl")
    failure = Entry(test="t", id="page.legible", verdict="fail", message="faint\npicture: b.jpg", evidence=evidence)

    html = as_html(Report(checks=[failure]), tmp_path)

    first, second, secret = "Zmlyc3Qh", "c2Vjb25k", "c2VjcmV0"
    assert (html.count(first), html.count(second), html.count(secret)) == (1, 1, 0)
    assert html.index(second) < html.index(first)
    assert "Chinese, dark, after a click on &#39;&lt;b&gt;Open&lt;/b&gt;&#39;" in html
