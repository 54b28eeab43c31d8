"""Did everything start that starts without the plugin, and all of the plugin's own?"""

import re
from collections.abc import Sequence

import msgspec

from harness.checks.result import Result, check, failed, passed
from harness.evidence.boot import RowState
from harness.evidence.contribution import Registered
from harness.evidence.plugin_host import Baseline, Composition, Part

MOST_LINES = 8
# The host's own code may be what reads the service, and then its message sends the author the wrong way.
NO_WEB_SERVER = '"webServer" without inject'
CHANNEL_REMEDY = (
    "\nIf `connection.rpc.handle` threw this, no inject helps: on 0.2.1 only the root context can open a channel. "
    "Write `const root = ctx[Symbol.for('cordis.root')] ?? ctx.root`, which later hosts need, and then "
    "ctx.effect(() => root.connection.rpc.handle(…))."
)


@check("boot.rows")
def rows_started(rows: Sequence[RowState], parts: Sequence[Part], composition: Composition, before: Baseline) -> Result:
    """A row counts as active even when a part that it started has thrown, so the parts are judged too.

    The signs are the rows that do not run. If only parts have failed, the rest of the plugin can still be checked.
    """
    modules = {row.module for row in before.composition.rows}
    new = {row.id for row in rows if not before.composition.row(row.id) and row.module not in modules}
    new |= {row.id for row in composition.rows if not before.composition.row(row.id)}
    dead = [row for row in rows if row.enabled and row.phase != "active" and row.id not in before.dead_rows]
    usual = {part.row for part in before.parts if part.error}
    problems = problems_of(dead, [part for part in parts if part.row not in usual])
    if not problems:
        return passed(f"{sum(row.phase == 'active' for row in rows)} rows are active")
    module_of = {row.id: row.module for row in rows}
    lines = [f"row {row} ({module_of.get(row, 'in a preset')}) {state}" for row, state in problems.items()]
    if len(problems) > MOST_LINES and (waiting := [row.id for row in dead if row.phase == "pending"][1:]):
        lines = [line for row, line in zip(problems, lines, strict=True) if row not in waiting]
        lines.append(f"{len(waiting)} more rows wait for services: {', '.join(waiting)}")
    failure = failed("\n".join(lines), "unknown" if new.isdisjoint(problems) else "plugin")
    return msgspec.structs.replace(failure, signs=tuple(problems)).showing("" if dead else "contained")


def naming_rivals(result: Result, registered: Sequence[Registered]) -> Result:
    """Of a name that is taken, the host does not say who has it."""
    others = (each for each in registered if each.plugin and each.kind != "service" and each.row not in result.signs)
    holders = (each for each in others if f'"{each.name}"' in result.message)
    return result.saying(
        *dict.fromkeys(f'{each.plugin} (row {each.row}) has the {each.kind} "{each.name}"' for each in holders)
    )


def problems_of(dead: Sequence[RowState], parts: Sequence[Part]) -> dict[str, str]:
    """Row id -> what is wrong with it. Rows that only wait for others come last."""
    problems = {row.id: _state(row) for row in sorted(dead, key=lambda row: row.phase == "pending")}
    for part in parts:
        if part.error:
            problems.setdefault(part.row, f"is active, but a part that it starts threw: {part.error}")
    return {row: state + CHANNEL_REMEDY * (NO_WEB_SERVER in state) for row, state in problems.items()}


def _state(row: RowState) -> str:
    if row.phase == "pending":
        return f"never starts, because nothing provides what it injects: {row.reason}"
    return f"did not start: {innermost(row.reason) or 'the host gave no reason'}"


def innermost(error: str) -> str:
    """The host prints an error, then its cause. Put the last cause first, without stack frames."""
    lines = [line.strip()[:600] for line in error.splitlines() if line.strip() and not re.match(r"\s+at ", line)]
    starts = [at for at, line in enumerate(lines) if re.match(r"(\[cause\]: )?\w*Error\b", line)]
    if not starts or not starts[-1]:
        return "\n".join(lines)
    return "\n".join([*lines[starts[-1] :], f"which caused: {lines[0]}"])
