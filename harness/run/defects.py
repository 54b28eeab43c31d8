"""Compare a result with the known defect that it is expected to show."""

from harness.checks.result import Result, failed
from harness.evidence.records import Defect

REMEDY = "If it is fixed, remove its declaration (`fails` in a scenario), or this build from it."


def shows(result: Result, defect: Defect) -> bool:
    return result.verdict == "fail" and defect.says in f"{result.id}: {result.message}"


def compared(result: Result, defect: Defect, host: str) -> tuple[Result, bool]:
    """The result as it is to be reported, and whether it is the known defect."""
    if result.ok:
        is_missed = defect.is_in(host) and not defect.race
        gone = failed(f"no longer reproduces: {defect.reason}\n{REMEDY}").named(result.id)
        return gone if is_missed else result, False
    if not shows(result, defect):
        other = f"This is not the declared bug, whose failure holds {defect.says!r}."
        return result.saying(other) if result.verdict == "fail" else result, False
    result = (result.blaming(defect.blame) if defect.blame else result).saying(defect.link or "")
    if not defect.is_in(host):
        return result.saying(before=f"reproduced on {host}, which `bug.builds` lacks: {defect.reason}"), False
    return result.saying(before=f"reproduced: {defect.reason}"), True
