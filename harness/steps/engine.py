"""Run turns that an ACP engine must answer through a bridge, and see on the tap what became of them."""

import contextlib
import secrets
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from harness.checks import bridge, export, page, routing
from harness.drivers.acp.scripted.faults import FAULTS
from harness.drivers.llm.answers import Step as Answer
from harness.drivers.llm.answers import call, echo
from harness.drivers.llm.model import FILLER
from harness.evidence.acp import Frame, exchange_about
from harness.evidence.relayed import Relayed
from harness.evidence.turn import Turn
from harness.steps.context import Context, Stopped
from harness.steps.expect import answered_by
from harness.steps.keys import Name, Party, as_list, one_of
from harness.steps.logs import judge_log
from harness.steps.session import TurnStep, await_preset
from harness.steps.step import Step
from harness.system.errors import Halt, Unavailable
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

Fault = Annotated[str, one_of(*FAULTS)]


def frames_of(context: Context) -> list[Frame]:
    return context.rig.store.read("acp", Frame)


async def relayed(context: Context, turn: Turn) -> Relayed:
    return Relayed(turn, frames_of(context), await context.rig.adopt(turn.session).stored_log())


@contextlib.contextmanager
def misbehaving(context: Context, *faults: str) -> Iterator[None]:
    engine = context.rig.engine
    engine.misbehave(*faults)
    try:
        yield
    finally:
        engine.misbehave(*engine.choice.faults)


@contextlib.contextmanager
def failing_as(context: Context, check: str | None) -> Iterator[None]:
    """Report a refusal, a hang or a crash of the host under the check that it kept from running."""
    try:
        yield
    except Halt as halt:
        if check and not isinstance(halt, Unavailable) and not halt.check.startswith("page."):
            if not halt.check.endswith(".engine") and halt.check != check and hasattr(context.rig, "engine"):
                halt.args = (f"{halt}\n{_last_on_tap(frames_of(context))}",)
            halt.check = check
        raise


def _last_on_tap(frames: Sequence[Frame]) -> str:
    if not frames:
        return "Nothing reached an engine."
    last = frames[-1]
    what = (
        f"{last.method or 'an answer'} from the {last.sender}"
        if last.event == "frame"
        else f"the engine's {last.event}"
    )
    return f"The last thing on the tap was {what} ({last.ref})."


@dataclass(frozen=True)
class Conversation:
    """The current session, or the page that shows it, for a party that may be an engine."""

    context: Context
    in_page: bool = False

    async def turn(self, prompt: str, *steps: Answer, optional: bool = True, **options: Any) -> Turn:
        """The steps are optional, as the checks say better than an unused step who was not asked."""
        context = self.context
        is_cold = context.track.made_in is not context.rig.host
        with failing_as(context, "resume.engine" if is_cold else "routing.engine"):
            if is_cold and context.track.turns:
                await await_preset(context, str(context.track.latest.preset))
            if self.in_page:
                return self.keep(await context.page.send(prompt, *steps, optional=True))
            # A bridge may ask the user before it lends the engine a file or a terminal.
            options = {"approve": True, "optional": True} | options
            return self.keep(await context.track.session.turn(prompt, *steps, **options))

    async def read_nonce(self, *, native: bool = False) -> Turn:
        """A turn in which the engine, or the host's own loop, reads a fresh nonce from a file and repeats it."""
        rig = self.context.rig
        path = rig.home.workspace / f"note-{secrets.token_hex(4)}.txt"
        path.write_text(f"nonce-{secrets.token_hex(8)}", encoding="utf-8")
        read = call("read", {"file_path": str(path)}) if native else rig.engine.read_call(path)
        return await self.turn(f"Read {path.name} and reply with what it holds.", read, echo)

    def keep(self, turn: Turn) -> Turn:
        """A bridge may run the native loop after the engine has used up the steps, and then no script takes it."""
        unscripted = [
            request
            for request in self.context.rig.model.requests
            if (request.party, request.session, request.prompt) == ("host", turn.session, "")
            and request.time >= turn.started
            and (request.purpose == "turn" or (request.purpose == "side" and FILLER in turn.text))
        ]
        return self.context.track.add(replace(turn, requests=[*turn.requests, *unscripted]))


class EngineTurn(TurnStep):
    in_page: bool = False
    """Send the prompt from the open page, which must show how the turn ended."""


class ReadNonce(EngineTurn):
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


class Endless(EngineTurn):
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


class Stored(Step):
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


class SameEngineSession(Step):
    """The latest turn went on in the engine's session of the turn before it."""

    verb = "same_engine_session"
    needs = "session"
    only_looks = True
    same_engine_session: None = None

    async def take(self, context: Context) -> None:
        before, after = context.track.latest_two
        context.record(routing.same_engine_session(before, after, frames_of(context)))


class EngineChanged(Step):
    """The latest turn went to the engine of the second of two sessions, not to that of the first."""

    verb = "engine_changed"
    needs = "session"
    only_looks = True
    engine_changed: tuple[Name, Name]
    """Their names."""

    async def take(self, context: Context) -> None:
        first, second = (context.find(name).latest for name in self.engine_changed)
        context.expect(routing.engine_changed(context.track.latest, first, second, frames_of(context)))


class Mounted(Step):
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


class EngineCommands(Step):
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


class Misbehave(Step):
    """Give the scripted engine faults, from now on."""

    verb = "misbehave"
    misbehave: Annotated[list[Fault], BeforeValidator(as_list, json_schema_input_type=list[Fault] | Fault)]
    """The faults. With [], it is sound again."""

    async def take(self, context: Context) -> None:
        engine = context.rig.engine
        engine.misbehave(*self.misbehave)
        context.cleanup.callback(engine.misbehave, *engine.choice.faults)
