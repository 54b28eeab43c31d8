"""Save a failure as a scenario that holds only the steps that matter, in an author's own verbs."""

import contextlib
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.checks.result import Result, cause_of
from harness.run.hosts import Hosts
from harness.run.plan import Stage
from harness.run.plan_run import Finding, PlanRun, steps_up_to
from harness.steps.context import Written
from harness.steps.step import Step
from harness.steps.vocabulary import parse
from harness.system.errors import Halt
from harness.system.redaction import redact_values
from harness.system.yaml_writer import dump

VERSION = 1
# Each costs a boot.
MOST_TRIES = 4
ONE_TURN: list[Written] = ["new", {"prompt": "Say hello"}]
NAMES_FILES = ("config", "plugin", "companions")


@dataclass(frozen=True)
class Shortened:
    """`earlier` are the stages that a control has to take first. `steps` is None if no scenario can show the failure.

    It `is_refuted` if it was in doubt, and no way of showing it did so on a new host.
    """

    earlier: list[Stage]
    steps: list[Written] | None
    is_refuted: bool = False


class Shortener:
    """Leaves out what changed something only after a try on a new host."""

    def __init__(self, hosts: Hosts, run: PlanRun, *, tries: bool) -> None:
        self._hosts = hosts
        self._run = run
        self._tries_left = MOST_TRIES if tries else 0

    async def shorten(self, finding: Finding) -> Shortened:
        needed, whole = (self._run.leading_to(finding, only_needed=choice) for choice in (True, False))
        if repetition := self._run.context.repetitions.get(cause_of(finding.result)):
            *shorter, longest = repetition.ways
            if way := await self._first_that_shows(finding, shorter):
                return Shortened(needed, way)
            is_refuted = bool(repetition.doubt) and await self._shows(finding, longest) is False
            return Shortened(needed, longest, is_refuted)
        short, long = (authored(steps_up_to(finding, stages)) for stages in (needed, whole))
        if short == long and short:
            return Shortened(needed, short)
        # Much of what a plugin's code throws, it throws in any turn.
        guess = short or (ONE_TURN if finding.result.source and self._hosts.plan.boots else None)
        if guess and await self._first_that_shows(finding, [guess]):
            return Shortened(needed, guess)
        return Shortened(whole, long)

    async def _first_that_shows(self, finding: Finding, ways: Sequence[list[Written]]) -> list[Written] | None:
        for way in ways[: self._tries_left]:
            self._tries_left -= 1
            if await self._shows(finding, way):
                return way
        return None

    async def _shows(self, finding: Finding, way: list[Written]) -> bool | None:
        """None if it could not be tried."""
        wanted = finding.result
        try:
            async with self._hosts.apart() as again:
                await again.take(Stage(finding.stage.title, [parse(step) for step in way]))
                has_started = again.context.rig.started and again.context.rig.host.was_ready
        except (Halt, ValueError):
            return None
        problems = (each.result for each in again.findings if not each.result.ok)
        shows = any(each.source == wanted.source and (wanted.source or each.id == wanted.id) for each in problems)
        return shows if shows or has_started else None


def authored(steps: Sequence[Step]) -> list[Written] | None:
    written: list[Written] = []
    for index, step in enumerate(steps, 1):
        if (own := step.authored(is_last=index == len(steps))) is None:
            return None
        written += own
    return written


def save(
    folder: Path,
    result: Result,
    title: str,
    host_keys: Mapping[str, Any],
    steps: Sequence[object],
    kept_in: Path | None,
) -> str:
    """Write it into the evidence, and give its name there. `kept_in` is where that evidence is going to be."""
    taken = {path.name for path in folder.iterdir() if (path / "scenario.yaml").exists()}
    name = next(name for number in range(1, 999) if (name := f"{result.id}-{number}".removesuffix("-1")) not in taken)
    (folder / name).mkdir(exist_ok=True)
    comment = (
        f"The last step fails with\n{result.id}: {result.message.splitlines()[0]}\nPaths are relative to this file."
    )
    keys = {
        key: _relative(value, kept_in and kept_in / name) if key in NAMES_FILES else value
        for key, value in host_keys.items()
    }
    text = dump(redact_values({"dsh-scenario": VERSION, "title": title, **keys, "steps": steps}), comment)
    (folder / name / "scenario.yaml").write_text(text, encoding="utf-8", errors="replace")
    return f"{name}/scenario.yaml"


def _relative(value: Any, start: Path | None) -> Any:
    if isinstance(value, list):
        return [_relative(each, start) for each in value]
    if start and isinstance(value, str) and Path(value).is_absolute():
        # Windows has no way from one drive to another.
        with contextlib.suppress(ValueError):
            return Path(os.path.relpath(value, start.resolve())).as_posix()
    return value
