"""Do the same small thing again and again, and see that no cost keeps growing."""

from collections.abc import Awaitable, Callable, Sequence

from pydantic import Field

from harness.checks import growth, turn
from harness.drivers.host.costs import Meter
from harness.drivers.host.presets import main_preset
from harness.drivers.host.session import Session
from harness.drivers.llm.answers import Reply
from harness.evidence.model import ModelRequest, ToolCall
from harness.steps.context import Context
from harness.steps.replies import Call
from harness.steps.step import TrialStep

# After how many to measure. Only what still grows is followed further: plugins often keep their last 20, 50 or 100.
TURNS = (2, 5, 24, 52, 104, 112)
SESSIONS = (1, 3, 22, 52, 56)
HARMLESS_TOOL = "working_directory"


class Repeat(TrialStep):
    """Repeat a turn in one session, then in new ones. No cost in tokens, memory or handles may keep growing."""

    verb = "repeat"
    repeat: list[Call] = Field(default_factory=list)
    """The tool calls of each turn. Default: a harmless one of the host's."""

    async def take(self, context: Context) -> None:
        rig, preset = context.rig, await main_preset(context.rig)
        session, previous = await rig.session(preset), None

        async def next_turn(meter: Meter, count: int, *, reads: bool) -> None:
            nonlocal previous
            request = await self._turn(context, session, f"Go on with part {count:03}.", self.repeat)
            if reads:
                if request:
                    meter.read_request(count, request, previous)
                await meter.read_host(count, rig, context.plugin_name or "")
            previous = request

        async def next_session(meter: Meter, count: int, *, reads: bool) -> None:
            request = await self._turn(context, await rig.session(preset), f"Begin part {count:03}.", None)
            if reads and request:
                meter.read_request(count, request)

        await _watch(context, Meter("turn"), TURNS, next_turn, "turns of one session")
        await _watch(context, Meter("session"), SESSIONS, next_session, "new sessions")

    async def _turn(
        self, context: Context, session: Session, prompt: str, calls: Sequence[Call] | None
    ) -> ModelRequest | None:
        """Give the turn's first request, unless an engine answered."""

        def first(request: ModelRequest) -> Reply:
            wanted = [] if calls is None else calls or [Call(call=HARMLESS_TOOL)]
            offered = [each for each in wanted if each.call in request.tools]
            return Reply("On it.", tuple(ToolCall(each.call, context.fill(each.arguments)) for each in offered))

        ended = await session.turn(prompt, first, "Done.", optional=True, repeats=True, approve=True, answers=True)
        if ended.logged.ending == "error":
            context.expect(turn.completed(ended).saying(before=f"after {prompt!r}, "))
        return next(iter(ended.native_requests), None)


async def _watch(
    context: Context, meter: Meter, counts: Sequence[int], once: Callable[..., Awaitable[None]], what: str
) -> None:
    for count in range(1, counts[-1] + 1):
        await once(meter, count, reads=count in counts)
        suspects = growth.growing(meter.costs)
        if count in counts[1:] and (not suspects or any(map(growth.is_beyond_doubt, suspects))):
            break
    costs = meter.costs if count == counts[-1] else filter(growth.is_beyond_doubt, suspects)
    context.expect(growth.bounded(costs, f"{count} {what}"))
