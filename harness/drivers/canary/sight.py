"""Run the canary once for each host and each state of our own scripts, and say what is missing there."""

import contextlib
import functools
import hashlib
from collections.abc import Collection
from dataclasses import astuple
from pathlib import Path

import msgspec

from harness.drivers.canary import in_host
from harness.drivers.host import observer
from harness.drivers.host.builds import Build
from harness.drivers.host.profile import Profile
from harness.drivers.rig import Rig
from harness.evidence.instruments import IN_THE_PAGE, PURPOSES, Half, Instrument, Sight
from harness.system import cache, progress
from harness.system.errors import Halt, Unavailable
from harness.system.paths import JS, PLUGINS
from harness.system.waiting import Timeouts

PLUGIN = PLUGINS / "canary"
FILE = "sight.json"
MOST_KEPT = 40
REMEDY = "upgrade dsh-e2e, or give --dsh a version that it has been tested with. The plugin is not at fault"

# What may be this run's trouble alone is not cached, and is not tried twice in one process either.
_obstacles: dict[str, Unavailable] = {}
_written_here: set[str] = set()


async def sight(rig: Rig, half: Half) -> Sight:
    """Of the rig's build, on a host of its own. Of several processes that need it at once, one runs the canary."""
    seen = await _recalled(rig, half, entry := _entry(rig.build, half))
    # A busy machine can make an instrument miss, so the next run has the last word. The guard gets no second chance.
    if seen.blind and "guard" not in seen.blind and entry not in _written_here:
        return await _recalled(rig, half, f"{entry}-confirmed")
    return seen


async def _recalled(rig: Rig, half: Half, entry: str) -> Sight:
    async def write(folder: Path) -> None:
        if entry in _obstacles:
            raise _obstacles[entry]
        progress.show(f"First use of dsh {rig.build.name}: dsh-e2e tests what it can see in its {half}")
        try:
            (folder / FILE).write_bytes(msgspec.json.encode(await _look(rig, half)))
        except Halt as halt:
            cause = f"dsh-e2e could not try its instruments in the {half} of dsh {rig.build.name}: {halt}"
            _obstacles[entry] = halt if isinstance(halt, Unavailable) else Unavailable("host.canary", cause, REMEDY)
            raise _obstacles[entry] from None
        _written_here.add(entry)

    folder = await cache.ensure(entry, write)
    cache.keep_recent(folder, MOST_KEPT)
    return msgspec.json.decode((folder / FILE).read_bytes(), type=Sight)


async def blind_among(rig: Rig, instruments: Collection[Instrument]) -> dict[Instrument, str]:
    """Those that do not work on the rig's build, each with what it missed."""
    halves: dict[Half, None] = {"page" if each in IN_THE_PAGE else "host": None for each in instruments}
    found = [await sight(rig, half) for half in halves]
    return {name: missed for each in found for name, missed in each.blind.items() if name in instruments}


def cannot_see(build: Build, blind: dict[Instrument, str]) -> Unavailable:
    lines = [f"dsh-e2e cannot {PURPOSES[name]} on dsh {build.name}: {missed}" for name, missed in blind.items()]
    return Unavailable("host.canary", "\n".join(lines), REMEDY)


def own_script_failed(build: Build, errors: list[str]) -> Unavailable:
    cause = f"a script of dsh-e2e failed on dsh {build.name}, and may have missed something: {errors[0]}"
    return Unavailable("host.canary", cause, REMEDY)


async def require(rig: Rig, *instruments: Instrument) -> None:
    if blind := await blind_among(rig, instruments):
        raise cannot_see(rig.build, blind)


async def _look(like: Rig, half: Half) -> Sight:
    profile = Profile(plugins=[PLUGIN], git=False)
    browser = like.browser if half == "page" else None
    if browser:
        await browser.connect()
    # A config may shorten the deadlines for its own plugin's sake, but the result is kept for all.
    timeouts = Timeouts(*map(max, astuple(like.timeouts), astuple(Timeouts())))
    rig = Rig(like.build, profile if browser else profile.guarded(), timeouts=timeouts, browser=browser)
    rig.observed, rig.traces_pages = True, False
    async with contextlib.AsyncExitStack() as cleanup:
        cleanup.callback(rig.discard)
        cleanup.push_async_callback(rig.close)
        await rig.prepare()
        if browser:
            # Playwright is slow to import.
            from harness.drivers.canary import in_page

        seen = await (in_page.look(rig) if browser else in_host.look(rig))
        failures = "".join(f". Its own script threw {error}" for error in observer.own_failures(rig)[:1])
        return Sight({name: missed + failures for name, missed in seen.blind.items()}, seen.members)


def _entry(build: Build, half: Half) -> str:
    digest = hashlib.sha256(f"{build.identity} {_own_code(half)}".encode()).hexdigest()
    # A dot would make the rest of the name a suffix.
    return f"canaries/{build.version.replace('.', '_')}-{half}-{digest[:12]}"


@functools.cache
def _own_code(half: Half) -> str:
    folders = [PLUGIN, Path(__file__).parent, JS / "host", *[JS / "page"] * (half == "page")]
    files = (path for folder in folders for path in sorted(folder.rglob("*.*")) if path.suffix != ".pyc")
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()
