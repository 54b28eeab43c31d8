"""Is the plugin under test really running, with the settings that it was given? If not, a pass would mean nothing."""

from collections.abc import Awaitable, Callable, Collection

from harness.checks import boot, guarded
from harness.checks.result import Result
from harness.drivers.host import observer
from harness.drivers.rig import Rig
from harness.evidence.contribution import Thrown
from harness.evidence.plugin_host import Composition


async def not_loaded(rig: Rig, name: str | None, composition: Callable[[], Awaitable[Composition]]) -> list[Result]:
    """For a host that has just started. Its composition costs half a boot, so it is read only in doubt."""
    named = [str(entry["id"]) for entry in rig.profile.patch_entries() if "id" in entry and "insert" not in entry]
    rows, results = await rig.rows() if name or named else [], []
    if not set(named) <= {row.id for row in rows}:
        results.append(boot.settings_reach_rows(named, await composition()))
    own = [row for row in rows if row.is_of(name)]
    is_switched_off = any(
        entry.get("disabled") and entry.get("id") == row.id for entry in rig.profile.patch for row in own
    )
    if name and not is_switched_off and not any(row.enabled for row in own):
        results.append(boot.loaded(name, rows, await composition()))
    return [result for result in results if not result.ok]


async def not_running(rig: Rig, name: str, excused: Collection[str] = ()) -> list[Result]:
    if rig.observed and await observer.ask(rig, "isRunning", bool, name=name, excused=list(excused)):
        return []
    own = [row for row in await rig.rows() if row.is_of(name) and row.id not in excused]
    result = boot.own_rows_active(own, await observer.parts(rig) if own and rig.observed else [])
    return [] if result.ok else [result]


def unless_held_back(rig: Rig, result: Result) -> Result:
    """A failure that the guard has caused since the host's latest start is inconclusive, with the lines that help."""
    if result.ok or not rig.profile.guard or rig.profile.is_control:
        return result
    return guarded.held_back(result, rig.guard.since(rig.guard.start_mark), rig.store.read("plugin-errors", Thrown))
