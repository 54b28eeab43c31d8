"""What the host lacks is told once, however many trials meet it."""

from harness.evidence.api import Lack, Name, Use
from harness.plans.check.ways_out import name_the_ways_out
from harness.report.contributions import Contribution
from harness.report.model import Entry
from harness.run.case import Case


def lack_of(name):
    return Lack(name, "Use another.", (Use(name=name, file="client.js", line=7, code="code"),))


def test_a_crash_for_want_of_an_import_is_the_same_finding():
    case = Case("check")
    said = {"install.imports": "it does not export IconTrash", "page.errors": "React error #130: it is undefined"}
    case.report.checks = [
        Entry(id=id, test="check", verdict="fail", message=text, cause=id) for id, text in said.items()
    ]

    name_the_ways_out(case, [lack_of(Name("page", "export", "IconTrash", "ui"))])

    assert [finding.entry.id for finding in case.report.findings()] == ["install.imports"]


def test_a_control_that_trips_on_a_missing_member_is_the_only_suspect():
    case = Case("check")
    reason = "its code fails: TypeError: open is not a function\nclient.js:7  code"
    case.report.contributions = [Contribution("mine", "control", "'Open'", "suspect", reason)]

    name_the_ways_out(case, [lack_of(Name("page", "member", "open", "sessions"))])

    [suspect] = case.report.contributions
    assert "Use another." in suspect.reason
