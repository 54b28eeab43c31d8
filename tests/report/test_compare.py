import pytest

from harness.report.compare import compare
from harness.report.model import Entry, Report


def entry(state, id="turn.ends", test="a.py::test_a", host="0.2.1rc2", **more):
    verdict = "fail" if state == "known" else state
    return Entry(id=id, test=test, host=host, verdict=verdict, known=state == "known", message="it says", **more)


def changes(before, after):
    report = Report(checks=after)
    compare(report, Report(started="yesterday", checks=before))
    assert report.compared_with == "yesterday"
    return report.changes


@pytest.mark.parametrize(
    ("before", "after", "kind"),
    [
        ("pass", "fail", "newly failing"),
        ("known", "fail", "newly failing"),
        ("inconclusive", "fail", "newly failing"),
        ("pass", "inconclusive", "newly inconclusive"),
        ("fail", "inconclusive", "newly inconclusive"),
        ("fail", "pass", "fixed"),
        ("fail", "fail", None),
        ("pass", "pass", None),
        ("known", "known", None),
        ("fail", "known", None),
    ],
)
def test_each_change_of_verdict(before, after, kind):
    assert [change.kind for change in changes([entry(before)], [entry(after)])] == [kind] * bool(kind)


def test_a_failure_that_is_gone_is_fixed_only_if_its_test_passes():
    before = [entry("fail", "boot.ready")]
    assert [change.kind for change in changes(before, [entry("pass")])] == ["fixed"]
    assert [change.kind for change in changes(before, [entry("fail", "install.add")])] == ["newly failing"]
    assert [change.kind for change in changes(before, [entry("pass", test="b.py")])] == ["no longer run"]


def test_a_new_release_is_held_against_the_newest_host_before_it():
    def tools(state, host, test, *names):
        return entry(state, "tools.offered", test, host, observed=names)

    before = [tools("pass", "0.2.1rc2", "p.py::test[standard]", "bash", "read")]
    after = [
        tools("pass", "0.2.1rc2", "p.py::test[dsh@0.2.1rc2-standard-repeat@1]", "bash", "read"),
        tools("fail", "0.3.0", "p.py::test[dsh@0.3.0-standard-repeat@1]", "read", "shell"),
    ]
    assert [(change.kind, change.host, change.detail) for change in changes(before, after)] == [
        ("newly failing", "0.3.0", "passed on 0.2.1rc2; now it says"),
        ("tools changed", "0.3.0", "+shell -bash, against those on 0.2.1rc2"),
    ]
