"""The side that a plugin is compared with: its old version, or itself on an older host. Its record is cached."""

import asyncio
import contextlib
import hashlib
import json
import os
import time
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import msgspec

from harness.checks.changes.observations import of_bare_host
from harness.drivers.packages.profile import packed
from harness.evidence.behaviour import Part, Play
from harness.plans.changes.replay import ScriptedCall
from harness.plans.changes.version import Version, headline_of, open_version, unvisited
from harness.plans.config.settings import Settings
from harness.run.lanes import lane_count
from harness.run.pool import Starter
from harness.run.trial import Trial
from harness.system import cache, progress
from harness.system.errors import Halt

# Raise it when the same version would now give another record.
FORMAT = 3
FILE = "record.json"
KEPT_RECORDS = 30


class Record(msgspec.Struct):
    """`findings` has the identities of what each trial found. `bare` is what its host does without it."""

    script: list[ScriptedCall] = []
    gaps: list[str] = []
    plays: dict[Part, list[Play]] = {}
    findings: dict[str, list[str]] = {}
    bare: Play | None = None


class Control:
    """It is installed only when something is asked of it that the cache does not have.

    `name` is what the report calls it. With a `refusal`, it does not run, and then `is_broken` if that is
    a failure and not for lack of something on this machine.
    """

    def __init__(self, settings: Settings, start: Starter, name: str, parts: Sequence[Part], *, calls: bool) -> None:
        self.name, self.refusal, self.number = name, "", ""
        self.is_broken = False
        self.record = Record()
        self.start = start
        self._settings, self._parts, self._calls = settings, parts, calls
        self._version: Version | None = None
        self._folder: Path | None = None

    async def prepare(self) -> None:
        """Have one play of each part."""
        try:
            package = await packed(str(self._settings.config.plugin))
            self.number = package.version
            self._folder = cache.cache_dir() / "records" / await self._key()
        except Halt as halt:
            self.refusal = headline_of(halt)
            return
        with contextlib.suppress(OSError, msgspec.DecodeError):
            self.record = msgspec.json.decode((self._folder / FILE).read_bytes(), type=Record)
        if package.client and (reason := unvisited(self.start.build)):
            self.record.plays["screens"] = [Play(failure=reason)]
        if (lacking := [part for part in self._parts if not self.record.plays.get(part)]) and await self._opened():
            for together in [lacking] if lane_count() > 1 else [[part] for part in lacking]:
                await asyncio.gather(*map(self.play, together))

    async def play(self, part: Part) -> None:
        if not (version := await self._opened()):
            return
        with progress.working(part, f"play them on {self.name}"):
            if part == "calls":
                play = await version.play_calls(self.record.script)
            else:
                play, self.record.findings["screens"] = await version.play_screens()
        plays = self.record.plays.setdefault(part, [])
        # Only the first play's pictures are shown.
        play.pictures = {} if plays else play.pictures
        del plays[1:-1]
        plays.append(play)

    async def findings_of(self, trial: Trial) -> list[str] | None:
        """None if the trial cannot be run on it."""
        if trial.name not in self.record.findings and trial.host == "guarded" and (version := await self._opened()):
            with (
                contextlib.suppress(Halt),
                progress.working("compare", f"see whether {self.name} has the same findings in {trial.name}"),
            ):
                self.record.findings[trial.name] = await version.findings_of(trial)
        found = self.record.findings.get(trial.name)
        return None if found is None else [*found, *self.record.findings.get("opening", [])]

    def close(self) -> None:
        """A play that broke off may do better next time, so it is not kept."""
        if self._version and self._version.plan.installed:
            self._version.plan.installed.discard()
        if not self._folder or self.refusal:
            return
        whole = {part: [each for each in plays if not each.failure] for part, plays in self.record.plays.items()}
        # The comparison is made, and a cache that cannot be written only costs time.
        with contextlib.suppress(OSError):
            self._folder.mkdir(parents=True, exist_ok=True)
            partial = self._folder / f"{os.getpid()}.partial"
            partial.write_bytes(msgspec.json.encode(msgspec.structs.replace(self.record, plays=whole)))
            partial.replace(self._folder / FILE)
            cache.keep_recent(self._folder, KEPT_RECORDS)

    async def _opened(self) -> Version | None:
        if self._version or self.refusal:
            return self._version
        record, is_new = self.record, not self.record.plays.get("calls")
        try:
            with progress.working("compare", f"install and explore {self.name}"):
                opened = await open_version(self._settings, self.start, explores=self._calls and is_new)
        except Halt as halt:
            self.refusal = headline_of(halt)
            return None
        self._version, self.refusal, self.is_broken = opened.version, opened.refusal, opened.is_broken
        if is_new:
            record.script, record.gaps, record.findings["opening"] = opened.script, opened.gaps, opened.findings
            record.bare = await bare_play(opened.version) if opened.version else None
        return self._version

    async def _key(self) -> str:
        """It holds for a day, so that a date is the same in the record and in the plays that are compared with it."""
        settings, build = self._settings, self.start.build
        packages = [await packed(source) for source in settings.subject.plugins]
        files = [file for each in packages for file in (each.tarball, *each.siblings.values())]
        facts = [
            FORMAT,
            metadata.version("dsh-e2e"),
            [time.gmtime()[:3], time.localtime()[:3], time.timezone],
            [build.command, Path(build.command[0]).stat().st_mtime_ns, repr(build.repairs)],
            [hashlib.sha256(file.read_bytes()).hexdigest() for file in files],
            settings.subject.without(settings.config.plugin).key(),
            [repr(settings.config.exercise), settings.minutes, self._calls],
        ]
        return hashlib.sha256(json.dumps(facts, default=str).encode()).hexdigest()[:24]


async def bare_play(version: Version) -> Play | None:
    if not version.plan.known_from:
        return None
    baseline = await version.plan.known_from.baseline()
    return of_bare_host(baseline, {baseline.root: "${root}"})
