"""Join what the plugin's code uses and the host lacks with what the trials have found."""

from collections.abc import Iterator, Sequence

import msgspec

from harness.checks.api.lacks import account, always_throws, explained, shown_by
from harness.checks.result import cause_of
from harness.evidence.api import Lack
from harness.report.contributions import Contribution
from harness.report.model import Entry, Report
from harness.run.case import Case

# The kind of contribution under which a trial lists what waits for such a name.
WAITING = {"event": "hook", "service": "part", "slot": "slot"}


def name_the_ways_out(case: Case, lacks: Sequence[Lack]) -> None:
    """Each lack is told once: with the failure that it has caused, with the part that it leaves dead, or by itself."""
    report = case.report
    confirmed = {lack.name for entry in report.checks for lack in shown_by(entry, lacks)}
    report.checks = [explained(entry, lacks) for entry in _following_imports(report.checks, lacks)]
    for lack in (each for each in lacks if each.name not in confirmed):
        if lack.is_certain:
            case.record(always_throws(lack))
        elif not _is_settled_by_a_trial(report, lack):
            reason = "\n".join(["the code names it, and no run has shown whether it copes without it", *account(lack)])
            report.contributions.append(Contribution(case.plugin or "", "api", lack.name.label, "suspect", reason))


def _following_imports(entries: Sequence[Entry], lacks: Sequence[Lack]) -> Iterator[Entry]:
    """What fails for want of an import has the same cause as the import itself."""
    imports = next((entry for entry in entries if entry.id == "install.imports" and not entry.ok), None)
    missed = [] if imports is None else list(shown_by(imports, lacks))
    for entry in entries:
        is_consequence = entry.id.startswith("page.") and any(shown_by(entry, missed))
        yield (
            msgspec.structs.replace(entry, cause=cause_of(imports)) if imports is not None and is_consequence else entry
        )


def _is_settled_by_a_trial(report: Report, lack: Lack) -> bool:
    """Adds the way out to the part that waits for it or trips on it, if a trial has found that suspect."""
    for at, each in enumerate(report.contributions):
        is_at_a_use = each.kind != "api" and any(f"{use.place}  " in each.reason for use in lack.uses)
        is_waiting = each.kind == WAITING.get(lack.name.kind) and lack.name.name in each.name.replace(",", " ").split()
        if is_waiting or (each.state == "suspect" and is_at_a_use and "TypeError" in each.reason):
            if each.state == "suspect":
                report.contributions[at] = msgspec.structs.replace(
                    each, reason="\n".join([each.reason, *account(lack)])
                )
                return True
            # The trial has seen it, and its twin for this host.
            is_listened_to = any(trial.name == "hooks" and trial.state != "idle" for trial in report.trials)
            return each.kind == "slot" or (each.kind == "hook" and is_listened_to)
    return False
