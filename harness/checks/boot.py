"""Did the host's rows come up?"""

from collections.abc import Collection, Sequence

from harness.checks.plugin.boot import problems_of
from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.boot import RowState
from harness.evidence.plugin_host import Composition, Part
from harness.system.spelling import suggest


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


@check("boot.rows")
def own_rows_active(own: Sequence[RowState], parts: Sequence[Part]) -> Result:
    """`own` are the rows of the plugin under test. The signs are those that do not run."""
    modules = {row.id: row.module for row in own}
    dead = [row for row in own if row.enabled and row.phase != "active"]
    if not (problems := problems_of(dead, [part for part in parts if part.row in modules])):
        return passed("the plugin's rows are active")
    message = "\n".join(f"row {row} ({modules[row]}) {state}" for row, state in problems.items())
    return Result(verdict="fail", message=message, blame="plugin", signs=tuple(problems))


@check("boot.loaded")
def loaded(name: str, rows: Sequence[RowState], composition: Composition) -> Result:
    """A plugin needs no code of its own: it may only add rows of other packages, or change the host's."""
    own = {row.id for row in composition.rows if row.owner == name}
    disabled = [row.id for row in rows if not row.enabled and (row.id in own or row.is_of(name))]
    if disabled and (own <= set(disabled) or any(row.is_of(name) for row in rows)):
        cause = f"the row {', '.join(disabled)} of {name} is disabled, so its code never ran and nothing was tested"
        return inconclusive(cause, f"add `patch: [{{id: {disabled[0]}, disabled: false}}]` to dsh-e2e.yaml")
    if own or any(patcher == name for _, patcher in composition.patched):
        return passed(f"the host has taken up {name}")
    remedy = f"Its patch needs an entry such as `- insert: [{{id: my-row, name: '{name}'}}]`."
    return failed(f"{name} adds no row and changes none, so the host never loads it\n{remedy}", "plugin")


@check("boot.settings")
def settings_reach_rows(named: Collection[str], composition: Composition) -> Result:
    """The host skips a setting for a row that it does not have, and runs with the defaults."""
    if not (unknown := [row for row in named if not composition.row(row)]):
        return passed("every row that the config sets exists")
    cause = f"the config sets the row {unknown[0]!r}, which does not exist, so that setting was not tested"
    own = [row.id for row in composition.rows if row.id and not row.owner.startswith("@deepseek-ai/")]
    return inconclusive(cause, f"correct the id, or remove it. {suggest(unknown[0], own) if own else ''}".strip())
