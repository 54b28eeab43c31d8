"""Did the host's rows come up?"""

from collections.abc import Collection, Sequence

from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.boot import RowState


@check("boot.rows")
def rows_active(rows: Sequence[RowState], *, ignoring: Collection[str] = ()) -> Result:
    """Every enabled row is active, but for those that the bare host never activates."""
    enabled = [row for row in rows if row.enabled and row.id not in ignoring]
    if not enabled:
        return inconclusive("the host lists no enabled row", "see what pluginInventory/list answers on this host")
    if dead := [row for row in enabled if row.phase != "active"]:
        lines = (
            f"row {row.id} ({row.module}) is {row.phase or 'not imported'}: {row.reason}".rstrip(": ") for row in dead
        )
        return failed("\n".join(lines))
    return passed(f"all {len(enabled)} enabled rows are active")
