"""Run turns that an ACP engine must answer through a bridge, and see on the tap what became of them."""

import secrets
import sys
from collections.abc import Sequence
from typing import Annotated, Literal

from harness.checks import bridge, export, page, routing
from harness.drivers.llm.answers import call
from harness.evidence.acp import Frame, exchange_about
from harness.evidence.turn import Turn
from harness.steps.context import Context, Stopped, Written
from harness.steps.engine import Conversation, EngineTurn, failing_as, frames_of
from harness.steps.expect import answered_by
from harness.steps.keys import Name, Party, one_of
from harness.steps.logs import judge_log
from harness.steps.step import TrialStep
from harness.system.errors import Unavailable
from harness.system.waiting import until

# For what a bridge does just after the end of a turn.
SETTLE_SECONDS = 10


PICKER = (
    "The web page makes a blank standard session and then switches its preset. The session keeps its agent and its "
    "header, and no factory is called, so decide who answers at each turn, by the agentPreset projection."
)


RESUME = (
    "The host names no preset when it resumes a session. The session's own is in the agentPreset projection or, "
    "before it is live, in the last agent-preset/selected row of its log, and else in the header."
)


class ReadNonce(TrialStep, EngineTurn):
    """Run a turn in which a fresh nonce is read from a file and repeated. That party must answer, and no other."""

    verb = "read_nonce"
    read_nonce: Party
    """Who must answer."""

    async def take(self, context: Context) -> None:
        turn = await Conversation(context, self.in_page).read_nonce(native=self.read_nonce == "host")
        hint = RESUME if context.track.resumed else PICKER if context.track.switched else ""
        went_native = self.read_nonce == "engine" and turn.native_requests
        if not context.record(answered_by(context, self.read_nonce).saying(hint if went_native else "")):
            # Whoever answered may have spoilt the log as well, and that fault must not hide behind this one.
            if context.track.session.log_path and context.expect(await judge_log(context.track.session)):
                context.expect(export.downloads(await context.track.session.export()))
            raise Stopped
        if self.in_page:
            context.expect(page.shows(await context.page.sighting(turn.text.splitlines()[-1])))

    def authored(self, *, is_last: bool) -> list[Written]:
        turn: Written = {"send" if self.in_page else "prompt": "Say hello"}
        return [turn, {"expect": {"answered_by": self.read_nonce}}] if is_last else [turn]


class Endless(TrialStep, EngineTurn):
    """Run a turn whose tool call never returns."""

    verb = "endless"
    endless: Annotated[Literal["cancel", "error"], one_of("cancel", "error")]
    """cancel: we cancel it, which must reach the engine. error: a timeout or the engine's death must end it visibly."""

    async def take(self, context: Context) -> None:
        prompt, cancels = f"Wait until you are stopped. (request {secrets.token_hex(4)})", self.endless == "cancel"
        context.broke_off = True
        with failing_as(context, "turn.cancel" if cancels else "turn.error_shown"):
            send = context.page.send(prompt, call("wait"), optional=True) if self.in_page else None
            turn = Conversation(context).keep(await (send or self._prompt(context, prompt)))
        await until(lambda: _is_over(prompt, frames_of(context)), SETTLE_SECONDS)
        context.expect((bridge.cancelled if cancels else bridge.error_shown)(turn, frames_of(context)))
        if self.in_page:
            context.expect(page.shows(await context.page.sighting(turn.logged.error.splitlines()[0])))

    async def _prompt(self, context: Context, prompt: str) -> Turn:
        session = context.track.session
        pending = await session.prompt(prompt, call("wait"), optional=True)
        if self.endless == "cancel":
            await pending.reached_last_step()
            if pending.script.requests[0].party == "engine":
                await until(lambda: _has_call(prompt, frames_of(context)), context.rig.timeouts.turn)
            await session.cancel()
        return await pending.ended()


def _has_call(prompt: str, frames: Sequence[Frame]) -> bool:
    exchange = exchange_about(prompt, frames)
    return bool(exchange and exchange.calls)


def _is_over(prompt: str, frames: Sequence[Frame]) -> bool:
    exchange = exchange_about(prompt, frames)
    exits = {frame.pid for frame in frames if frame.event == "exit"}
    return exchange is None or exchange.reply is not None or exchange.request.pid in exits


class Stored(TrialStep):
    """The stored log has the latest turn as the tap saw it, will open again, and exports."""

    verb = "stored"
    needs = "session"
    only_looks = True
    stored: None = None

    async def take(self, context: Context) -> None:
        session = context.track.session
        context.expect(await judge_log(session))
        context.expect(routing.turn_stored(context.track.latest, await session.stored_log(), frames_of(context)))
        context.expect(export.downloads(await session.export()))


class SameEngineSession(TrialStep):
    """The latest turn went on in the engine's session of the turn before it."""

    verb = "same_engine_session"
    needs = "session"
    only_looks = True
    same_engine_session: None = None

    async def take(self, context: Context) -> None:
        before, after = context.track.latest_two
        context.record(routing.same_engine_session(before, after, frames_of(context)))


class EngineChanged(TrialStep):
    """The latest turn went to the engine of the second of two sessions, not to that of the first."""

    verb = "engine_changed"
    needs = "session"
    only_looks = True
    engine_changed: tuple[Name, Name]
    """Their names."""

    async def take(self, context: Context) -> None:
        first, second = (context.find(name).latest for name in self.engine_changed)
        context.expect(routing.engine_changed(context.track.latest, first, second, frames_of(context)))


class Mounted(TrialStep):
    """The session has the host's tools in its scope. This needs the tool probe among the companions."""

    verb = "mounted"
    needs = "session"
    only_looks = True
    mounted: list[Name] | None = None
    """Exactly these. `bash` stands for `pwsh` on Windows. Default: a file tool, a shell tool and a skill tool."""

    async def take(self, context: Context) -> None:
        session, shell = context.track.session, "pwsh" if sys.platform == "win32" else "bash"
        response = await context.rig.request("GET", "/dsh-e2e/tools", params={"session": session.id})
        try:
            found = list(response.json()["tools"])
        except (ValueError, LookupError):
            cause = f"the tool probe answered {response.status_code}: {response.text[:200]}"
            remedy = "have the bridge enter its agents in the host's `agents` service"
            raise Unavailable("tools.mounted", cause, remedy) from None
        exactly = self.mounted and [shell if name in ("bash", "pwsh") else name for name in self.mounted]
        context.expect(bridge.tools_mounted(found, str(await session.preset()), exactly))


class EngineCommands(TrialStep):
    """The bridge serves the commands that the engine has announced."""

    verb = "engine_commands"
    only_looks = True
    engine_commands: Name
    """The path of the route."""
    promised: bool = True
    """With false, a bridge that serves none is inconclusive."""

    async def take(self, context: Context) -> None:
        route, frames = self.engine_commands, frames_of(context)
        answer = await context.rig.request("GET", route)
        context.expect(
            bridge.commands_captured(frames, route, answer.status_code, answer.content, promised=self.promised)
        )
