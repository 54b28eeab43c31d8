"""The verdicts of `dsh-e2e attach`."""

import contextlib
from collections.abc import Sequence

from harness.checks.result import Result, check, failed, passed
from harness.evidence.attached import ExportStatus, PresetState
from harness.session_log.findings import NotJudged
from harness.session_log.judgement import judge_lines


@check("tools.presets_listed")
def presets_sound(presets: Sequence[PresetState]) -> Result:
    if not presets:
        return failed("the host lists no preset")
    if broken := [f"the preset {preset.id} is broken: {preset.broken}" for preset in presets if preset.broken]:
        return failed("\n".join(broken))
    return passed(f"no preset is broken: {', '.join(preset.id for preset in presets)}")


@check("export.available")
def exports(export: ExportStatus) -> Result:
    account = f"the export of {export.session} gives {export.status}"
    if export.status == 200:
        return passed(account)
    if export.reason:
        return failed(f"{account}\nthe host's real reason: {export.reason}")
    with contextlib.suppress(NotJudged):
        if export.rows and (refusal := judge_lines(export.rows).refusal):
            return failed(f"{account}\nthe row: {refusal}\nlikely writer: {refusal.writer}")
    return failed(f"{account}, and the host gives no reason. Run `dsh-e2e inspect` on its DSH_HOME.")
