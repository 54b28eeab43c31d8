"""What the host does without the plugin. For a bare host that does not change, so it is cached."""

import asyncio
import hashlib
import json
from importlib import metadata
from pathlib import Path

import msgspec

from harness.checks.result import result_of
from harness.drivers.host import observer
from harness.drivers.host.builds import Build
from harness.drivers.host.composition import dump_config
from harness.drivers.host.presets import LINGER_SECONDS, OLD_PROMPT, chat, main_preset, run_presets
from harness.drivers.host.profile import Profile
from harness.drivers.rig import Rig
from harness.evidence.plugin_host import Baseline
from harness.run.blame import owner_on_bare_host
from harness.run.case import Case
from harness.run.pool import Starter
from harness.session_log import read_lines
from harness.system import cache, scratch
from harness.system.errors import Halt

FILE = "baseline.json"
# Raise it when `measure` changes what it records.
FORMAT = 2


class Baselines:
    """Gives the baseline of one plan, which is measured when a step first asks for it."""

    def __init__(self, start: Starter, case: Case, without: Profile) -> None:
        self._start = start
        self._case = case
        self._without = without
        self._measuring = asyncio.Lock()
        self._outcome: Baseline | Halt | None = None

    async def __call__(self) -> Baseline:
        async with self._measuring:
            if self._outcome is None:
                try:
                    self._outcome = await self._find()
                except Halt as halt:
                    self._outcome = await self._blamed(halt)
        if isinstance(self._outcome, Halt):
            raise self._outcome
        return self._outcome

    async def _find(self) -> Baseline:
        build, bare = self._start.build, self._without.bare
        if bare and (known := recall(build)):
            return known
        measured = await self._measure(self._without)
        if bare:
            await remember(build, measured)
        if troubled := [row for row in measured.dead_rows if row not in build.dead_rows]:
            self._case.note(f"these rows do not start without the plugin either: {', '.join(troubled)}")
        return measured

    async def _blamed(self, halt: Halt) -> Halt:
        if not self._without.bare:
            try:
                await self._measure(Profile())
            except Halt as bare_halt:
                halt = bare_halt
            else:
                has_companions = bool(self._without.plugins)
                cause = "a companion or the config" if has_companions else "the config"
                account = (
                    f"before the plugin was installed, {halt}\nControl: the bare host passes, so the cause is {cause}."
                )
                return Halt(halt.check, account, blame="companion" if has_companions else "environment")
        halt.args, halt.blame = (f"on the bare host, {halt}",), owner_on_bare_host(result_of(halt))
        return halt

    async def _measure(self, profile: Profile) -> Baseline:
        rig = await self._start(profile.as_control(), boot=False)
        rig.observed = rig.model.lenient = True
        try:
            return await measure(rig)
        finally:
            rig.model.take_problems()


async def measure(rig: Rig) -> Baseline:
    """Takes a prepared rig, and leaves it stopped."""
    composition = await dump_config(rig)
    await rig.start()
    dead_rows = [row.id for row in await rig.rows() if row.enabled and row.phase != "active"]
    parts = await observer.parts(rig)
    session = await rig.session(await main_preset(rig))
    turn = await chat(session, OLD_PROMPT)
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
        home_files=rig.home.user_files(),
        leaves_processes=bool(rig.host.process.survivors),
        root=str(rig.home.root),
        log_name=session.log_path.name,
        log=[line.decode() for line in read_lines(session.log_path)],
        request=next(iter(turn.native_requests), None),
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
