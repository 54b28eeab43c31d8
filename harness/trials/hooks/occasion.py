"""Run and judge the turns of one occasion."""

import os
from collections.abc import Iterable, Sequence
from typing import Any, Unpack

from harness.checks import judge
from harness.checks.result import Result
from harness.drivers.host import observer
from harness.drivers.host.images import Images
from harness.drivers.host.presets import main_preset
from harness.drivers.host.session import Session
from harness.drivers.host.turn import TurnOptions
from harness.drivers.llm.answers import Reply, Step, Usage, call, say
from harness.evidence.contribution import Thrown
from harness.evidence.guard import Outside
from harness.evidence.model import ModelRequest
from harness.evidence.turn import Turn
from harness.steps.context import Context, Stopped
from harness.trials.hooks import checks

EASYGOING: TurnOptions = {"optional": True, "repeats": True, "approve": True, "answers": True}
USUAL_USAGE = Usage(1200, 80, cached=9000)


class HeldBack(Stopped):
    """Something went wrong, and these `stops` by the guard may be the cause."""

    def __init__(self, result: Result, stops: Sequence[Outside]) -> None:
        self.result, self.stops = result, stops


class Occasion:
    """Only what happens from its making on is held against the plugin, or excuses it.

    `world` tells of other settings or a failing service. The plugin may then mean anything but a programming error.
    If it `is_answered`, its services give a reply that we have made up.
    """

    def __init__(self, context: Context, name: str, world: str = "", *, is_answered: bool = False) -> None:
        self._is_answered = is_answered
        self.context = context
        self.name = name
        self._world = world
        self._first_error = len(observer.thrown(context.rig))
        self._guard_mark = context.rig.guard.mark()

    @property
    def session(self) -> Session:
        return self.context.track.session

    @property
    def is_native(self) -> bool:
        """Otherwise a bridge answers, which need not take images or compact as the host does."""
        return any(turn.native_requests for track in self.context.tracks.values() for turn in track.turns)

    @property
    def _stops(self) -> list[Outside]:
        attempts = self.context.rig.guard.since(self._guard_mark)
        return [each for each in attempts if each.may_be_our_doing or (self._is_answered and each.lacks_its_service)]

    async def new_session(self) -> Session:
        return await self.context.rig.session(await main_preset(self.context.rig))

    async def turn(
        self, first: Step, *, images: Images = (), may_fail: bool = False, **options: Unpack[TurnOptions]
    ) -> Turn:
        steps = [say(first, usage=USUAL_USAGE) if isinstance(first, str) else first, say("Done.", usage=USUAL_USAGE)]
        ended = await self.session.turn(self._prompt(), *steps, images=images, **(EASYGOING | options))
        self.judge(self.context.track.add(ended), may_fail)
        return ended

    async def call(self, tool: str, arguments: dict[str, Any], **options: Unpack[TurnOptions]) -> Turn:
        ended = await self.calls([call(tool, arguments, usage=USUAL_USAGE)], **options)
        if not ended.logged.calls:
            self.context.note(f"no {self.name} was caused, as the model is not offered the host's {tool}")
        return ended

    async def calls(self, replies: Iterable[Reply], **options: Unpack[TurnOptions]) -> Turn:
        """Run a turn with one step for each of these."""
        ended = await self.session.turn(self._prompt(), await self.calling(replies), **(EASYGOING | options))
        self.judge(self.context.track.add(ended))
        return ended

    async def calling(self, replies: Iterable[Reply], last_words: str = "Done.") -> Step:
        """Only the host's own tools are called: an engine's or a plugin's of that name may do anything."""
        presets, left = (await self.context.baseline()).presets.values(), iter(replies)
        known = {tool for run in presets for tool in (run.offered or {}).items()}

        def step(request: ModelRequest) -> Reply:
            offered = {each.name for each in request.schemas if (each.name, each.description) in known}
            possible = (each for each in left if request.party == "host" and each.calls[0].name in offered)
            return next(possible, say(last_words, usage=USUAL_USAGE))

        return step

    def judge(self, ended: Turn, may_fail: bool = False) -> None:
        errors = observer.thrown(self.context.rig, self._first_error)
        if ended.logged.ending == "error" and not may_fail:
            self._stop_at_refusal(ended.logged.error, errors)
        may_fail = may_fail or bool(self._world) or not self.is_native
        self._expect(checks.got_through(self.name, ended, errors, may_fail=may_fail))

    def expect_no(self, problem: str) -> None:
        if problem and not self._world:
            self._expect(checks.holds(self.name, problem))

    def _prompt(self) -> str:
        return f"Let us try this: {self.name} ({os.urandom(3).hex()})"

    def _stop_at_refusal(self, ending: str, errors: Sequence[Thrown]) -> None:
        """A plugin that lacks a key or a service may well refuse a turn."""
        refusals = (each for each in errors if each.file and judge.nature_of(each) == "refusal")
        refusal = judge.error_behind(ending, refusals)
        if self._world and not (refusal and refusal.raiser == "hand"):
            self._suspect_its_service(ending, errors)
        if refusal and not self._world:
            self.context.note(f"the plugin refuses the turn of the occasion {self.name!r}: {refusal.message}")
        if refusal:
            raise Stopped

    def _suspect_its_service(self, ending: str, errors: Sequence[Thrown]) -> None:
        """The same turn had ended well. Node's error for a reply that is no JSON has no frame of the plugin's."""
        attempts = self.context.rig.guard.since(self._guard_mark)
        answered = [each for each in attempts if each.outcome == "canned" and each.plugin == self.context.plugin_name]
        if answered and not judge.error_behind(ending, filter(judge.is_slip, errors)):
            reason = f"it ends the user's turn {self._world}: {ending[:200]}\n{answered[-1].place}"
            self.context.mark("request", answered[-1].bare_url, "suspect", reason)

    def _expect(self, result: Result) -> None:
        """After a stop by the guard, the plugin's own errors are still judged, as they are after every step."""
        if not result and (stops := self._stops):
            self.context.note(f"the guard held back {stops[0].what}, so this is not judged: {result.message}")
            raise HeldBack(result, stops)
        self.context.expect(result if result else result.saying(self._world))
