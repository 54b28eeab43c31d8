"""Turn what happened in one phase of a test into entries, and the entries into pytest's outcome."""

import errno
import math
import time
from pathlib import Path

import msgspec
import pytest

from harness.checks.result import Result, failed, inconclusive, passed, result_of
from harness.evidence.page import KEPT_PICTURE
from harness.evidence.records import Defect
from harness.pytest_plugin.naming import again, shown
from harness.report.evidence import folder_name
from harness.report.folder import redacted
from harness.report.model import Entry
from harness.report.terminal import describe, printable
from harness.run.blame import Facts, blame
from harness.run.case import OWN, Case, CheckFailed
from harness.run.dsh import hosts_of
from harness.system.cache import unwritable
from harness.system.errors import Halt, UsageError
from harness.system.redaction import redact

# In a run of more tests than this, one that passed keeps no evidence, which would take megabytes for each.
MOST_OPEN_PASSES = 10


def finish_call(case: Case) -> None:
    """Fail a test that ran to its end with a recorded problem, an unused step or a crashed host."""
    __tracebackhide__ = True
    if not case.problems:
        for rig in hosts_of(case):
            rig.audit()
    if case.problems:
        raise CheckFailed(case.problems[0])


def judge(item: pytest.Item, case: Case, call: pytest.CallInfo[None], report: pytest.TestReport) -> None:
    error = call.excinfo.value if call.excinfo else None
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        error = unwritable(error)
    if isinstance(error, UsageError):
        report.longrepr = report.dsh_usage = redact(str(error))  # type: ignore[attr-defined]
        return
    if isinstance(error, Halt):
        case.record(blame(result_of(error), Facts(bare=case.bare)))
    elif not isinstance(error, CheckFailed):
        _record_own_outcome(item, case, call, report)
    if call.when == "call" and error and not isinstance(error, CheckFailed | Halt):
        for rig in hosts_of(case):
            rig.audit()
    if call.when == "call" and case.problems:
        # It loads all the steps, which a run that passes can do without.
        from harness.pytest_plugin.control import blame_failures

        blame_failures(item, case)

    if isinstance(error, Halt | CheckFailed) and case.problems:
        report.longrepr = redact("\n".join(map(describe, case.problems)))
        report.dsh_inconclusive = all(entry.verdict != "fail" for entry in case.problems)  # type: ignore[attr-defined]
    elif report.failed and (masked := printable(redact(report.longreprtext))) != report.longreprtext:
        report.longrepr = masked
    elif call.when == "call" and report.passed and (known := [entry for entry in case.report.checks if entry.known]):
        report.outcome, report.wasxfail = "skipped", known[0].message.splitlines()[0]
        report.longrepr = (str(item.path), 0, report.wasxfail)
    report.sections = [(title, redact(text)) for title, text in report.sections]


def _record_own_outcome(item: pytest.Item, case: Case, call: pytest.CallInfo[None], report: pytest.TestReport) -> None:
    result: Result
    if hasattr(report, "wasxfail") and report.skipped:
        case.record(failed("failed as expected").named(OWN), known=Defect(report.wasxfail or "marked xfail"))
        return
    if report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "skipped"
        result = inconclusive(reason, "run it where it is not skipped, or deselect it")
    elif report.failed:
        details = item._repr_failure_py(call.excinfo, "short") if call.excinfo else report.longreprtext
        summary = call.excinfo.exconly().splitlines()[0] if call.excinfo else "it failed"
        result = failed(f"{summary}\n{details}" if call.when == "call" else f"in {call.when}: {summary}\n{details}")
    elif call.when == "call" and not case.report.checks:
        result = passed("the test's own assertions hold")
    else:
        return
    case.record(result.named(OWN))


def conclude(item: pytest.Item, case: Case, run_folder: Path, seconds: float = math.inf) -> object:
    """Keep the evidence that can be copied in this time, and give the test's part of the report as plain data."""
    case.keep_coverage(run_folder)
    has_passed = all(entry.ok for entry in case.report.checks)
    has_pictures = any(any(rig.store.folder.glob(f"{KEPT_PICTURE}*")) for rig in case.rigs)
    is_wanted = has_pictures or not has_passed or len(item.session.items) <= MOST_OPEN_PASSES
    evidence = case.keep_evidence(run_folder, seconds) if is_wanted else ()
    for name in (name for name in evidence if name.rpartition("/")[2].startswith(KEPT_PICTURE)):
        case.note(f"a picture is kept in {shown(run_folder / name)}")
    case.report.checks = [_placed(entry, item, case, evidence, run_folder) for entry in case.report.checks]
    if has_passed and case.report.checks:
        case.report.checks[0] = msgspec.structs.replace(case.report.checks[0], evidence=evidence)
    for rig in hosts_of(case):
        rig.tidy()
    case.rigs, case.stores = [], []
    case.report.seconds[case.test] = round(time.time() - case.started, 3)
    return redacted(case.report)


def _placed(entry: Entry, item: pytest.Item, case: Case, evidence: tuple[str, ...], run_folder: Path) -> Entry:
    if entry.plugin or entry.again:
        return entry  # It comes from a plugin's own check, among many.
    if entry.ok:
        return msgspec.structs.replace(entry, plugin=case.plugin)
    scenario = name if (name := f"{folder_name(case.test)}/{entry.scenario}") in evidence else ""
    command = again(item, run_folder / scenario if scenario else None)
    return msgspec.structs.replace(entry, plugin=case.plugin, evidence=evidence, scenario=scenario, again=command)
