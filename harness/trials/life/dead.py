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
        changes_rows = any(by == package.name for _, by in (await context.composition()).patched)
        has_more = (
            package.client or changes_rows or await own_presets(context) or await contributed(context, rig.sessions[0])
        )
        originals = [rig.home.profile / "node_modules" / package.name / each for each in package.files]
        # A folder that has the plugin's name is its own, and may hold what one of its programs reads.
        own_name = package.name.rpartition("/")[2].removeprefix("dsh-")
        foreign = {
            entry: _files_in(rig.home.dsh / entry)
            for entry in written
            if own_name not in entry and entry not in reads.host
        }
        given = [entry for entry, files in foreign.items() if files and (not has_more or _has_copy(files, originals))]
        for entry, reason in dead.unread_files(written, reads, for_others=given):
            context.mark_dead("file", f"DSH_HOME/{entry}", reason)
        for entry in (each for each in written if not has_more and each in reads.host and each != "profiles"):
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


def _files_in(place: Path) -> list[Path]:
    some = itertools.islice(itertools.chain([place], place.rglob("*")), MOST_COMPARED)
    return [each for each in some if each.is_file() and each.stat().st_size]


def _has_copy(files: list[Path], originals: list[Path]) -> bool:
    pairs = itertools.product(files, filter(Path.is_file, originals))
    return any(filecmp.cmp(file, original, shallow=False) for file, original in pairs)
