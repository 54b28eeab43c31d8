"""What the `dsh_bridge` fixture gives: a host with a bridge, and the moves that the suites make on it."""

import contextlib
import secrets
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from harness.checks import bridge_mcp, export, log, routing
from harness.checks.result import Result
from harness.drivers.host.connectors import STORE, store_of
from harness.drivers.host.home import write_files
from harness.drivers.host.session import Session
from harness.drivers.llm.answers import Step, call, echo
from harness.evidence.acp import Frame, exchange_about
from harness.evidence.trace import fallback_reasons
from harness.evidence.turn import Turn
from harness.plans.bridge.subject import Subject
from harness.run.dsh import Dsh
from harness.system.errors import Halt, Unavailable
from harness.system.placeholders import fill
from harness.system.waiting import until

if TYPE_CHECKING:
    from harness.drivers.ui.page import DshPage
    from harness.drivers.witness.server import Witness
    from harness.report.model import Entry

Place: TypeAlias = "Session | DshPage"
# For what a bridge does just after the event that we waited for, such as the ready line or the end of a turn.
SETTLE_SECONDS = 10


class Bridge:
    def __init__(self, dsh: Dsh, subject: Subject) -> None:
        self.dsh = dsh
        self.subject = subject
        self.keys = subject.keys
        self.preset = subject.preset
        self.cleanup = contextlib.ExitStack()
        self._restarted = False
        self._trace_lines_before = len(self._trace())

    @property
    def frames(self) -> list[Frame]:
        return self.dsh.engine.frames

    def expect(self, result: Result, hint: str = "") -> "Entry":
        __tracebackhide__ = True
        return self.dsh.expect(self.explain(result, hint))

    def record(self, result: Result, hint: str = "") -> "Entry":
        return self.dsh.record(self.explain(result, hint))

    def explain(self, result: Result, hint: str = "") -> Result:
        return result if result.ok else routing.explained(result, *filter(None, [hint]), *self._reasons())

    async def expect_sound_log(self, session: Session, turn: Turn) -> None:
        """The stored log has the turn, will open again, and exports."""
        __tracebackhide__ = True
        stored = await session.stored_log()
        self.expect(log.valid(session.log_path))
        self.expect(routing.turn_stored(turn, stored, self.frames))
        self.expect(export.downloads(await session.export()))

    async def session(self, preset: str | None = None) -> Session:
        """A session created with the bridge's preset, or with another."""
        with self._routing():
            await self._wait_for_preset(preset or self.preset)
            return await self.dsh.session(preset or self.preset)

    async def switched_session(self, start: str = "standard", to: str | None = None) -> Session:
        """A blank session that gets its preset from the picker, as every session of the web page does."""
        session = await self.session(start)
        with self._routing():
            await self._wait_for_preset(to or self.preset)
            await session.select_preset(to or self.preset)
        return session

    async def restart(self) -> None:
        self._restarted = True
        with self._routing():
            await self.dsh.restart()
            await self._wait_for_preset(self.preset)

    async def picked_page(self) -> "DshPage":
        """The web page, with the bridge's preset picked for its blank session."""
        with self._routing():
            await self._wait_for_preset(self.preset)
        page = await self.dsh.page()
        await page.pick_preset(self.preset)
        return page

    async def turn(self, place: Place, prompt: str, *steps: Step) -> Turn:
        """The steps are optional, as the checks say better than an unused step who was not asked."""
        with self._routing():
            send = place.turn if isinstance(place, Session) else place.send
            return self._with_all_native_requests(await send(prompt, *steps, optional=True))

    async def tool_turn(self, place: Place, *, native: bool = False) -> Turn:
        """A turn in which the engine, or the host's own loop, reads a fresh nonce from a file and repeats it."""
        path = self.dsh.home.workspace / f"note-{secrets.token_hex(4)}.txt"
        path.write_text(f"nonce-{secrets.token_hex(8)}", encoding="utf-8")
        read = call("read", {"file_path": str(path)}) if native else self.dsh.engine.read_call(path)
        return await self.turn(place, f"Read {path.name} and reply with what it holds.", read, echo)

    async def chain(self, place: Place, witness: "Witness") -> Result:
        """Have the engine call the witness, and follow the nonce to the stored log."""
        turn = await self.dsh.engine.ask(_Conversation(self, place), witness)
        stored = await self.dsh.adopt(turn.session).stored_log()
        return bridge_mcp.whole_chain(witness.testimony(turn.started), self.frames, turn, stored)

    async def endless_turn(self, session: Session, *, cancel: bool = False) -> Turn:
        """A turn whose tool call never returns, so that it ends by a cancel, a timeout or the engine's death."""
        prompt = f"Wait until you are stopped. (request {secrets.token_hex(4)})"
        with self._routing():
            pending = await session.prompt(prompt, call("wait"), optional=True)
            if cancel:
                await pending.reached_last_step()
                if pending.script.requests[0].party == "engine":
                    await until(lambda: self._has_call(prompt), self.dsh.timeouts.turn)
                await session.cancel()
        with self.failing_as("turn.cancel" if cancel else "turn.error_shown"):
            turn = self._with_all_native_requests(await pending.ended())
        await until(lambda: self._is_over(prompt), SETTLE_SECONDS)
        return turn

    def misbehave(self, *faults: str) -> None:
        """Give the scripted engine these faults, until the next call or the end of the test."""
        self.dsh.engine.misbehave(*faults)
        self.cleanup.callback(self.dsh.engine.misbehave, *self.dsh.engine.choice.faults)

    def connect(self, connections: Mapping[str, Any]) -> None:
        """Fill DSH's connector store, by key, for the rest of the test."""
        path = self.dsh.home.dsh / STORE
        if path.exists():
            self.cleanup.callback(path.write_bytes, path.read_bytes())
        else:
            self.cleanup.callback(path.unlink)
        write_files(self.dsh.home.dsh, store_of(connections))

    async def tools(self, session: Session) -> list[str]:
        """The host's tools in the session's scope, as the tool probe sees them from inside the host."""
        response = await self.dsh.request("GET", "/dsh-e2e/tools", params={"session": session.id})
        with contextlib.suppress(ValueError, LookupError):
            return list(response.json()["tools"])
        cause = f"the tool probe answered {response.status_code}: {response.text[:200]}"
        raise Unavailable("tools.mounted", cause, "have the bridge enter its agents in the host's `agents` service")

    @property
    def expected_tools(self) -> list[str] | None:
        shell = "pwsh" if sys.platform == "win32" else "bash"
        return self.keys.tools and [shell if name in ("bash", "pwsh") else name for name in self.keys.tools]

    @contextlib.contextmanager
    def failing_as(self, check: str) -> Iterator[None]:
        """Report a refusal, a hang or a crash of the host under the check that it kept from running."""
        try:
            yield
        except Halt as halt:
            if isinstance(halt, Unavailable) or halt.check.startswith("page."):
                raise
            lines = [str(halt), _last_on_tap(self.frames), *self._reasons()]
            raise Halt(check, "\n".join(lines), blame=halt.blame) from None

    def _routing(self) -> contextlib.AbstractContextManager[None]:
        return self.failing_as("resume.engine" if self._restarted else "routing.engine")

    async def _wait_for_preset(self, preset: str) -> None:
        async def is_listed() -> bool:
            return preset in await self.dsh.presets()

        if await until(is_listed, SETTLE_SECONDS):
            return
        rows = await self.dsh.rows()
        dead = [
            row for row in rows if row.enabled and row.phase != "active" and not row.module.startswith("@deepseek-ai/")
        ]
        unknown = set(self.dsh.profile.rows).difference(row.id for row in rows)
        lines = [
            f"the host has no preset {preset!r}, only {', '.join(await self.dsh.presets())}",
            *(f"row {row.id} ({row.module}) is {row.phase or 'not imported'}: {row.reason}" for row in dead),
            *(f"`rows` configures {row!r}, but no plugin has a row with that id" for row in sorted(unknown)),
        ]
        raise Halt("routing.engine", "\n".join(lines), blame="plugin" if dead else "unknown")

    def _with_all_native_requests(self, turn: Turn) -> Turn:
        """A bridge may run the native loop after the engine has used up the steps, and then no script takes it."""
        unscripted = [
            request
            for request in self.dsh.model.requests
            if (request.party, request.purpose, request.session, request.prompt) == ("host", "turn", turn.session, "")
            and request.time >= turn.started
        ]
        return replace(turn, requests=[*turn.requests, *unscripted])

    def _has_call(self, prompt: str) -> bool:
        exchange = exchange_about(prompt, self.frames)
        return bool(exchange and exchange.calls)

    def _is_over(self, prompt: str) -> bool:
        exchange = exchange_about(prompt, frames := self.frames)
        exits = {frame.pid for frame in frames if frame.event == "exit"}
        return exchange is None or exchange.reply is not None or exchange.request.pid in exits

    def _trace(self) -> list[bytes]:
        with contextlib.suppress(OSError):
            if self.keys.trace:
                path = self.dsh.home.dsh / fill(self.keys.trace.replace("\\", "/"), self.dsh.placeholders)
                return list(path.read_bytes().splitlines(keepends=True))
        return []

    def _reasons(self) -> list[str]:
        if not (lines := self._trace()):
            return [f"the bridge wrote nothing to {self.keys.trace}"] if self.keys.trace else []
        (self.dsh.store.folder / "trace.log").write_bytes(b"".join(lines))
        reasons = fallback_reasons(lines, self.preset, skip=self._trace_lines_before)
        return [f"the bridge's own account, {reason}" for reason in reasons[-5:]]


@dataclass(frozen=True)
class _Conversation:
    bridge: Bridge
    place: Place

    async def turn(self, prompt: str, *steps: Step, optional: bool = True) -> Turn:
        return await self.bridge.turn(self.place, prompt, *steps)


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
