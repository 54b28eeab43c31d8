"""Blame by control: run the stage that failed on a host without the plugin."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import replace

import msgspec

from harness.checks import page
from harness.checks.result import Result
from harness.drivers.host.profile import Profile
from harness.drivers.rig import Rig
from harness.journey.stages import BY_NAME, Stage, run_steps
from harness.journey.trip import Trip
from harness.run.case import result_of
from harness.system import progress
from harness.system.errors import Halt

Prepare = Callable[[Profile], Awaitable[Rig]]
MACHINE_TROUBLE = re.compile(
    r"\b(ENOSPC|EDQUOT|EMFILE|ENFILE|ENOMEM|EACCES|EPERM|EROFS|EADDRINUSE|EADDRNOTAVAIL)\b|exited with code -9"
    r"|out of memory"
)
# A page that is neither usable nor shows the loader's failure is still loading.
OUT_OF_TIME = re.compile(r"waited [\d.]+ s|Timeout \d+ms|did not become usable(?!.*Failed to load plugins).*\Z")
# What differs between two hosts that say the same thing.
INCIDENTAL = re.compile(r"https?://\S+|\d+")


def host_or_environment(result: Result) -> str:
    """Whom to blame for a failure on the bare host."""
    is_machine = result.blame == "environment" or _ran_out_of_time(result) or MACHINE_TROUBLE.search(result.message)
    return "environment" if is_machine else "host"


def _ran_out_of_time(result: Result) -> bool:
    return bool(OUT_OF_TIME.search(result.message))


class Control:
    """The host with all of the config but the plugin. It starts only if a failure needs it."""

    def __init__(self, prepare: Prepare, profile: Profile, subject: Trip) -> None:
        self._prepare = prepare
        self._profile = profile
        self._subject = subject
        self._trip: Trip | None = None
        self._results: dict[str, list[Result]] = {}

    async def blame(self, stage: Stage, result: Result) -> Result:
        if result.verdict != "fail" or result.blame != "unknown":
            return result
        name = self._subject.plugin.name if self._subject.plugin else None
        if name and re.search(rf"^\s+at .*node_modules/{re.escape(name)}/", result.message.replace("\\", "/"), re.M):
            return result.blaming("plugin")
        where = "the bare host" if self._profile.bare else "the host without the plugin"
        progress.show(f"        {result.id} failed; trying the same on {where}")
        problems = [each for each in await self._run(stage, stage.control is not None) if not each.ok]
        if result.id == "page.boots" and (own := self._own_page_errors()) is not None:
            return _saying(own, f"Control: the page of {where} has other errors, which are left out.", "plugin")
        # Another check of the same stage may fail there for a reason of its own.
        passes_there = any(each.ok and each.id == result.id for each in self._results.get(stage.name, ()))
        same = next((each for each in problems if each.id == result.id), None)
        if not problems or (passes_there and same is None):
            return _saying(result, f"Control: the same step passes on {where}.", "plugin")
        problem = problems[0] if same is None else same
        account = f"Control: {where} fails too. {problem.id}: {problem.message[:600]}"
        if _ran_out_of_time(problem) and not _ran_out_of_time(result):
            # A control that is merely too slow explains no error.
            account = f"Control: {where} ran out of time, and so shows nothing."
            return _saying(result, account, "plugin" if name and f"{name}: " in result.message else "unknown")
        if self._profile.bare:
            return _saying(result, account, host_or_environment(problem))
        return _saying(result, f"{account}\nThe cause may be the host, a companion or the config.", "unknown")

    async def _run(self, stage: Stage, instead: bool = False) -> list[Result]:
        """Give the stage's results, or those of an earlier stage that blocks it."""
        try:
            if self._trip is None:
                self._trip = Trip(await self._prepare(self._profile), self._subject.before)
        except Halt as halt:
            return [result_of(halt)]
        if instead and stage.control:
            return await run_steps(stage.control, self._trip)
        if stage.name not in self._results:
            earlier = await self._run(BY_NAME[stage.needs]) if stage.needs else []
            if any(result.verdict == "fail" for result in earlier):
                return earlier
            self._results[stage.name] = await run_steps(stage.steps, self._trip)
        return self._results[stage.name]

    def _own_page_errors(self) -> Result | None:
        """Judge the page again without the errors that it logs with no plugin too."""
        ours, theirs = self._subject.page, self._trip.page if self._trip else None
        if not (ours and theirs and theirs.usable and theirs.errors):
            return None
        usual = {INCIDENTAL.sub("", error.text) for error in theirs.errors}
        return page.boots(replace(ours, errors=[e for e in ours.errors if INCIDENTAL.sub("", e.text) not in usual]))


def _saying(result: Result, account: str, blame: str) -> Result:
    return msgspec.structs.replace(result.blaming(blame), message=f"{result.message}\n{account}")
