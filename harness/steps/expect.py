"""Check what has happened so far."""

from collections.abc import Collection, Iterator
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from harness.checks import expected, export, isolation, page, resume, routing, scenario, tools, turn
from harness.checks.result import Result
from harness.evidence.acp import Frame
from harness.steps.context import Context
from harness.steps.controls import ExpectedControl
from harness.steps.keys import Name, NotEmpty, Party, Texts, WithText, as_list, one_of
from harness.steps.logs import judge_log
from harness.steps.page import SightOrText
from harness.steps.sent import Requests
from harness.steps.step import Step
from harness.steps.tools import ExpectedTools
from harness.steps.traces import TraceKeys, file_verdict
from harness.system.documents import RelativePath
from harness.system.waiting import until

Kept = Annotated[Literal["preset", "tools", "history", "turns"], one_of("preset", "tools", "history", "turns")]
RowPhase = Annotated[Literal["active", "inactive"], one_of("active", "inactive")]


class ReplyText(WithText):
    """The text of the turn's reply."""

    @model_validator(mode="after")
    def _can_fail(self) -> Self:
        if not self.contains and self.equals is None and self.regex is None:
            raise ValueError("this checks nothing. Give a text, or one of `contains`, `equals` and `regex`.")
        return self


def _as_reply_text(value: Any) -> Any:
    return value if isinstance(value, dict) else {"contains": value}


ExpectedReply = Annotated[ReplyText, BeforeValidator(_as_reply_text, json_schema_input_type=ReplyText | Name)]


class ToolResult(WithText):
    """The result of the turn's last call of a tool."""

    tool: Name
    """The tool's name."""
    error: bool = False
    """If this is true, the result must be an error. Otherwise it must not be one."""


class RequestText(NotEmpty):
    """The turn's first model request."""

    contains: Texts = Field(default_factory=list)
    """Texts that its system prompt, its messages or its tools' descriptions must hold."""
    lacks: Texts = Field(default_factory=list)
    """Texts that none of those may hold."""
    names_only_offered_tools: bool = False
    """No text in it may tell the model to call a tool that it does not offer."""


class Expect(TraceKeys, NotEmpty):
    """What must hold now. The first key that does not hold ends the step."""

    rows: dict[Name, RowPhase] = Field(default_factory=dict)
    """For each row's id, whether it must be `active` or `inactive`. An expected `inactive` fails no other step."""
    preset: Name | None = None
    """The preset that the session must have."""
    answered_by: Party | None = None
    """Who alone must have answered the turn. `host` is the host's own model, and `engine` is an ACP engine."""
    reply: ExpectedReply | None = None
    """The turn's reply must hold this text, or fit the keys `contains`, `equals` and `regex` below it."""
    tools: ExpectedTools | None = None
    """The tools that the turn's first request must offer the model."""
    request: RequestText | None = None
    """What the turn's first request to the model must say."""
    result: ToolResult | None = None
    """The result that a tool must have given in the turn."""
    kept: Annotated[list[Kept], BeforeValidator(as_list, json_schema_input_type=list[Kept] | Kept)] = Field(
        default_factory=list
    )
    """`preset`, `tools` and `history` must be as in the turn before.

    With `turns`, the stored log must hold every turn so far.
    """
    log: Annotated[Literal["valid"], one_of("valid")] | None = None
    """The session's stored log must open, both by the rules of `inspect` and in the host."""
    workspace: dict[RelativePath, str | None] = Field(default_factory=dict)
    """For each path in the sessions' working folder, a text that the file must hold."""
    home: Annotated[Literal["untouched"], one_of("untouched")] | None = None
    """Nothing but caches may have been written to the user's home folder. In a run, `DSH_HOME` lies outside it."""
    sent: Requests = Field(default_factory=list)
    """The plugin or its page must have sent these HTTP requests since the scenario began."""
    control: ExpectedControl | None = None
    """The open page must have this control, in this state."""
    page: SightOrText | None = None
    """The open page must show this text, or the element that the keys below it describe."""

    @property
    def needs_page(self) -> bool:
        of_absence = self.absent and self.absent.page
        return bool(self.page or self.control or of_absence or any(request.is_to_host for request in self.sent))

    @property
    def turns_needed(self) -> int:
        if set(self.kept) - {"turns"}:
            return 2
        of_absence = self.absent and (self.absent.reply or self.absent.result)
        return int(any((self.answered_by, self.reply, self.tools, self.request, self.result, self.asked, of_absence)))


class ExpectStep(Step):
    """Check what has happened so far. A key about a turn means the latest turn that has ended."""

    verb = "expect"
    only_looks = True
    expect: Expect

    async def take(self, context: Context) -> None:
        rig, expect = context.rig, self.expect
        for row, phase in expect.rows.items():
            context.expect(await _row(context, row, active=phase == "active"))
        if expect.preset:
            context.expect(tools.preset_in_force(await context.track.session.preset(), expect.preset))
        if expect.turns_needed:
            for result in (*_latest_turn(context, expect), *_kept(context, expect)):
                context.expect(result)
        if "turns" in expect.kept:
            context.expect(scenario.turns_stored(await context.track.session.stored_log(), context.track.said))
        if expect.log:
            context.expect(await judge_log(context.track.session))
            context.expect(export.downloads(await context.track.session.export()))
        for name, text in expect.workspace.items():
            context.expect(await file_verdict(rig.home.workspace, name, context.fill(text or ""), "the workspace"))
        async for result in expect.judge_traces(context):
            context.expect(result)
        if expect.home:
            files = [name for name in rig.home.user_files() if (rig.home.user / name).is_file()]
            context.expect(isolation.kept_to_dsh_home(files, ()))
        if expect.page:
            context.expect(page.shows(await expect.page.sighting(context)))
        if expect.control:
            context.expect(await expect.control.judge(context))
        for request in expect.sent:
            context.expect(await request.judge(context))

    @property
    def needs_own_host(self) -> bool:
        # What a plugin sends as it starts would be seen only by the first scenario on a shared host.
        return self.expect.looks_at_history or any(not request.is_to_host for request in self.expect.sent)

    @property
    def sought(self) -> Collection[str]:
        expect = self.expect
        names = [
            *expect.rows,
            *expect.workspace,
            *expect.settings,
            *(expect.request.contains if expect.request else []),
        ]
        names += [expect.result.tool] if expect.result else []
        names += [expect.control.label] if expect.control else []
        return names + (expect.page.sought if expect.page else [])


def answered_by(context: Context, party: str) -> Result:
    track, frames = context.track, context.rig.store.read("acp", Frame)
    if party == "engine":
        return (routing.engine_answered_again if track.resumed else routing.engine_answered)(track.latest, frames)
    return (routing.stayed_native_again if track.resumed else routing.stayed_native)(track.latest, frames)


async def _row(context: Context, row: str, *, active: bool) -> Result:
    async def verdict() -> Result:
        return scenario.row_is(await context.rig.rows(), row, active=active)

    await until(verdict, context.rig.timeouts.boot * context.reloading)
    return await verdict()


def _latest_turn(context: Context, expect: Expect) -> Iterator[Result]:
    latest = context.track.latest
    if expect.answered_by:
        yield answered_by(context, expect.answered_by)
    if expect.reply:
        yield turn.replied(latest, expect.reply.wanted(context.fill)).showing("unmet")
    if (expect.tools or expect.request) and not latest.requests:
        yield expected.no_request(latest).named("tools.expected" if expect.tools else "turn.request")
        return
    if expect.tools:
        request = latest.requests[0]
        whose = "the engine" if request.party == "engine" else f"the preset {latest.preset}"
        yield from expect.tools.judge(request, whose)
    if (wanted := expect.request) and (wanted.contains or wanted.lacks):
        contains, lacks = context.fill([wanted.contains, wanted.lacks])
        yield scenario.request_says(latest.requests[0], contains=contains, lacks=lacks)
    if wanted and wanted.names_only_offered_tools:
        yield scenario.names_only_offered_tools(latest.requests[0])
    if result := expect.result:
        yield turn.tool_returned(latest, result.tool, result.wanted(context.fill), error=result.error)


def _kept(context: Context, expect: Expect) -> Iterator[Result]:
    for name, check in (("preset", resume.same_preset), ("tools", resume.same_tools), ("history", resume.history_kept)):
        if name in expect.kept:
            yield check(*context.track.latest_two)
