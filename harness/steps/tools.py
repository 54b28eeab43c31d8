"""See which tools a preset offers, and call one."""

import contextlib
import os
from collections.abc import Collection
from typing import Annotated, Self

from pydantic import Field, model_validator

from harness.checks import expected
from harness.checks.result import Result
from harness.drivers.llm.answers import call
from harness.evidence.model import ModelRequest
from harness.steps.calls.judged import CallingStep
from harness.steps.context import Context, Track
from harness.steps.keys import Arguments, Name, WithText
from harness.steps.session import with_preset
from harness.steps.step import Step
from harness.system.documents import Section
from harness.system.errors import Halt


class ExpectedTools(Section):
    """The tools that the host offers its model."""

    count: Annotated[int, Field(ge=0)] | None = None
    """How many tools there must be, including the host's own."""
    names: list[Name] = Field(default_factory=list)
    """Tools that must be offered."""
    absent: list[Name] = Field(default_factory=list)
    """Tools that must not be offered."""
    schemas_list_required: bool = False
    """Every object schema of the tools in `names` must have a `required` list.

    A schema without one is legal, but some providers refuse it.
    """

    @model_validator(mode="after")
    def _can_pass_and_fail(self) -> Self:
        if self.count is None and not self.names and not self.absent:
            raise ValueError("add `count`, `names` or `absent`")
        if self.schemas_list_required and not self.names:
            raise ValueError("`schemas_list_required` applies to the tools in `names`. List them there.")
        if both := set(self.names) & set(self.absent):
            raise ValueError(f"{min(both)!r} stands in both `names` and `absent`. Keep one.")
        return self

    def judge(self, request: ModelRequest, whose: str) -> list[Result]:
        offered = expected.tools(request, whose, count=self.count, names=self.names, absent=self.absent)
        results = [offered.showing("lacking" if offered.missing else "unmet")]
        if self.schemas_list_required and set(self.names) & set(request.tools):
            results.append(expected.schemas_list_required(request, self.names))
        return results


class ExpectedResult(WithText):
    """A call of a tool, and its result."""

    tool: Name
    """The tool's name."""
    arguments: Arguments = Field(default_factory=dict)
    """The tool's arguments."""
    error: bool = False
    """If this is true, the result must be an error. Otherwise it must not be one."""


class ExpectedCall(ExpectedResult):
    """A tool call that the scripted model makes, and its result."""

    preset: Name = "standard"
    """The preset of the session.

    Calls with the same preset share one session. The preset must offer the tool directly, which `ptc` does not.
    """


async def session_of(context: Context, preset: str) -> Track:
    """Steps with the same preset share a session, until a turn hangs in it and would hold up every later one."""
    name = f"of the preset {preset}"
    if (track := context.named.get(name)) and not track.session.unfinished:
        return context.go_to(track.session)
    if track:
        with contextlib.suppress(Halt):
            await track.session.cancel()
        track.session.busy_in = None
    return context.go_to(await with_preset(context, preset, context.rig.session), name)


class Offers(Step, ExpectedTools):
    """Check the tools that a session of a preset offers its model."""

    verb = "offers"
    only_looks = True
    offers: Name
    """The preset."""

    async def take(self, context: Context) -> None:
        track = await session_of(context, self.offers)
        turn = track.add(await track.session.turn("Which tools do you have?", optional=True))
        if not turn.native_requests:
            context.expect(expected.no_request(turn).named("tools.expected"))
        for result in self.judge(turn.native_requests[0], f"the preset {turn.preset}"):
            context.record(result)

    @property
    def sought(self) -> Collection[str]:
        return [] if self.offers == "standard" else [self.offers]


class CallTool(CallingStep, ExpectedCall):
    """Have the scripted model call a tool, and check its result."""

    verb = "call"
    tool: Annotated[Name, Field(alias="call")]
    """The tool's name."""

    async def take(self, context: Context) -> None:
        if self.any_answer:
            preset = self.preset if "preset" in self.model_fields_set else ""
            await self.judged(context, ("tool",), self.tool, {"arguments": self.arguments}, preset)
            return
        track = await session_of(context, self.preset)
        prompt, reply = f"Call {self.tool} ({os.urandom(4).hex()}).", call(self.tool, context.fill(self.arguments))
        turn = track.add(await track.session.turn(prompt, reply, "Done.", optional=True, approve=True, answers=True))
        context.expect(expected.call_returned(turn, self.tool, self.wanted(context.fill), error=self.error))
        self.keep_from(context, "\n".join(each.result or "" for each in turn.logged.calls))

    @property
    def sought(self) -> Collection[str]:
        return [self.tool]
