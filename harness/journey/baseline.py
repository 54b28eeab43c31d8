"""What the host does without the plugin. For a bare host that does not change, so it is cached."""

import hashlib
import json
from importlib import metadata
from pathlib import Path

import msgspec

from harness.drivers.host import observer
from harness.drivers.host.builds import Build
from harness.drivers.host.composition import dump_config
from harness.drivers.rig import Rig
from harness.evidence.plugin_host import Baseline
from harness.journey.presets import main_preset, run_presets
from harness.journey.trip import LINGER_SECONDS, home_files, take_turn
from harness.session_log import read_lines
from harness.system import cache, scratch
from harness.system.errors import Halt

OLD_PROMPT = "Remember this from before the install"
FILE = "baseline.json"
# Raise it when `measure` changes what it records.
FORMAT = 1


async def measure(rig: Rig) -> Baseline:
    """Takes a prepared rig, and leaves it stopped."""
    composition = await dump_config(rig)
    await rig.start()
    dead_rows = [row.id for row in await rig.rows() if row.enabled and row.phase != "active"]
    parts = await observer.parts(rig)
    session = await rig.session(await main_preset(rig))
    turn = await take_turn(session, OLD_PROMPT)
    if turn.logged.ending != "completed":
        raise Halt("turn.ending", f"the turn ended as {turn.logged.ending}: {turn.logged.error}")
    presets = {run.preset: run for run in await run_presets(rig)}
    await session.stored_log()
    await rig.stop(linger=LINGER_SECONDS)
    assert session.log_path
    return Baseline(
        composition=composition,
        dead_rows=dead_rows,
        parts=parts,
        presets=presets,
        home_files=home_files(rig),
        leaves_processes=bool(rig.host.process.survivors),
        root=str(rig.home.root),
        log_name=session.log_path.name,
        log=[line.decode() for line in read_lines(session.log_path)],
    )


def recall(build: Build) -> Baseline | None:
    folder = cache.cache_dir() / _entry(build)
    try:
        return msgspec.json.decode((folder / FILE).read_bytes(), type=Baseline)
    except (OSError, msgspec.DecodeError):
        scratch.remove(folder)
        return None


async def remember(build: Build, baseline: Baseline) -> None:
    """Trouble that the build is not known for may be this run's alone, so it is never kept."""
    troubled = any(run.refusal or run.turn_error or not run.registry for run in baseline.presets.values())
    if troubled or baseline.leaves_processes or not set(baseline.dead_rows) <= set(build.dead_rows):
        return

    async def write(folder: Path) -> None:
        (folder / FILE).write_bytes(msgspec.json.encode(baseline))

    # Another program, such as a launcher script, may stay the same while the host behind it changes.
    if build.tested:
        await cache.ensure(_entry(build), write)


def _entry(build: Build) -> str:
    program = Path(build.command[0]).stat()
    facts = [FORMAT, metadata.version("dsh-e2e"), build.command, program.st_size, program.st_mtime_ns]
    digest = hashlib.sha256(json.dumps([*facts, repr(build.repairs)]).encode()).hexdigest()
    return f"baselines/{build.version}-{digest[:12]}"
