"""Will the host open the stored log again?"""

from collections.abc import Iterable
from pathlib import Path

from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.session_log.findings import NotJudged
from harness.session_log.judgement import judge, judge_lines
from harness.session_log.writers import SHIPPED_PRESETS

CONSEQUENCE = 'What users will see: its export gives 500, and after a restart the page says "Failed to load history".'


@check("log.valid")
def valid(log: Path | Iterable[bytes] | None) -> Result:
    """Takes the stored file or its unpacked lines. A live session hides a bad row until the next restart."""
    if not log:
        return inconclusive("no stored log was found", "flush the session first, and keep sessions under DSH_HOME")
    try:
        judgement = judge(log) if isinstance(log, Path) else judge_lines(log)
    except NotJudged as error:
        return inconclusive(f"the log was not judged: {error}", "see what the host's export says about it")
    if refusal := judgement.refusal:
        by_plugin = refusal.rule in ("unknown-type", "source-kind") or judgement.preset not in {*SHIPPED_PRESETS, None}
        message = f"the host will refuse this log: {refusal}\nlikely writer: {refusal.writer}\n{CONSEQUENCE}"
        return failed(message, "plugin" if by_plugin else "unknown")
    notes = [f"warning: {warning}" for warning in judgement.warnings]
    return passed("\n".join([f"the host will open this log of {judgement.rows} rows", *notes]))


@check("log.valid")
def as_host_decides(judged: Result, *, opens: bool) -> Result:
    """Our rules are those of one release. Where they disagree with the running host, the fault is ours."""
    if judged.ok or not opens:
        return judged
    ours = f"The rules of dsh-e2e do not fit this host; please report that. They say: {judged.message}"
    return passed(f"the host opens this log. {ours}")
