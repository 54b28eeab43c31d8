"""Find the parts of the plugin that never start, and the files that it puts where the host does not look."""

import filecmp
import itertools
from collections.abc import Iterator
from pathlib import Path

from harness.checks.plugin import dead
from harness.drivers.host import observer
from harness.evidence.guard import Outside
from harness.evidence.plugin_host import HomeReads
from harness.steps.calls.inventory import contributed, own_presets
from harness.steps.context import Context
from harness.steps.step import TrialStep

MOST_COMPARED = 50


class WaitingParts(TrialStep):
    """Name each `ctx.inject` that still waits. A service may come late, so this follows some turns."""

    verb = "waiting_parts"
    only_looks = True
    waiting_parts: None = None

    async def take(self, context: Context) -> None:
        rows = {row.id for row in (await context.composition()).rows if row.owner == context.plugin_name}
        # One with no line is made by a module of the host's, which the plugin merely starts.
        parts = [
            each for each in await observer.parts(context.rig) if each.waits_for and each.row in rows and each.file
        ]
        catalogue = await observer.catalogue(context.rig) if parts else None
        for part in parts:
            name, (reason, is_dead) = f"that injects {', '.join(part.waits_for)}", dead.waiting_part(part, catalogue)
            if is_dead:
                context.mark_dead("part", name, reason)
            else:
                context.mark("part", name, "not exercised", reason)


class StoredFiles(TrialStep):
    """See whether the host has looked where the plugin has put files in DSH_HOME. Every preset has run by now."""

    verb = "stored_files"
    only_looks = True
    stored_files: None = None

    async def take(self, context: Context) -> None:
        rig, package = context.rig, await context.package()
        written = dict(_writes(context))
        if not written or not (reads := await observer.ask(rig, "homeReads", HomeReads)):
            return
        is_all_it_does = not (
            package.client or await own_presets(context) or await contributed(context, rig.sessions[0])
        )
        installed = rig.home.profile / "node_modules" / package.name
        # A folder that has the plugin's name is its own, and may hold what one of its programs reads.
        own_name = package.name.rpartition("/")[2].removeprefix("dsh-")
        foreign = (entry for entry in written if own_name not in entry and entry not in reads.host)
        shipped = [
            entry for entry in foreign if _has_copy(rig.home.dsh / entry, [installed / each for each in package.files])
        ]
        for entry, reason in dead.unread_files(written, reads, shipped=shipped, is_all_it_does=is_all_it_does):
            context.mark_dead("file", f"DSH_HOME/{entry}", reason)
        for entry in (each for each in written if is_all_it_does and each in reads.host):
            context.mark(
                "file", f"DSH_HOME/{entry}", "partly", "the host looks there; what it made of it cannot be seen"
            )


def _writes(context: Context) -> Iterator[tuple[str, Outside]]:
    """Each write of the plugin's, with the entry at the top of DSH_HOME that it went to, if that is still there."""
    home = context.rig.home.dsh.resolve()
    for each in context.rig.guard.since(0):
        target = Path(each.target)
        if each.kind == "write" and each.plugin == context.plugin_name and home in target.parents:
            entry = target.relative_to(home).parts[0]
            yield from [(entry, each)] * (home / entry).exists()


def _has_copy(place: Path, originals: list[Path]) -> bool:
    files = [each for each in itertools.islice([place, *place.rglob("*")], MOST_COMPARED) if each.is_file()]
    pairs = ((file, original) for file in files if file.stat().st_size for original in originals if original.is_file())
    return any(filecmp.cmp(file, original, shallow=False) for file, original in pairs)
