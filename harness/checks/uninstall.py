"""Is the host whole again once the plugin is gone?"""

from collections.abc import Collection, Mapping, Sequence

from harness.checks.plugin.history import histories_open
from harness.checks.result import Result, check, failed, passed
from harness.evidence.boot import RowState


@check("uninstall.history")
def history_opens(errors: Mapping[str, str]) -> Result:
    """These sessions opened while the plugin was installed."""
    result = histories_open(errors)
    return failed(f"without the plugin, {result.message}", "plugin") if result.verdict == "fail" else result


@check("uninstall.rows")
def no_row_left(rows: Sequence[RowState], dead_before: Collection[str]) -> Result:
    if dead := [row for row in rows if row.enabled and row.phase != "active" and row.id not in dead_before]:
        lines = (f"after the removal, row {row.id} ({row.module}) does not start: {row.reason}" for row in dead)
        return failed("\n".join(lines))
    return passed("the rows start as they did before the install")
