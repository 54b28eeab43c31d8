"""Turns that an ACP engine may answer, and faults for the scripted engine."""

import contextlib
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any

from pydantic import BeforeValidator

from harness.drivers.acp.scripted.faults import FAULTS
from harness.drivers.llm.answers import Step as Answer
from harness.drivers.llm.answers import call, echo
from harness.drivers.llm.model import FILLER
from harness.evidence.acp import Frame
from harness.evidence.relayed import Relayed
from harness.evidence.turn import Turn
from harness.steps.context import Context
from harness.steps.keys import as_list, one_of
from harness.steps.session import TurnStep, await_preset
from harness.steps.step import Step
from harness.system.errors import Halt, Unavailable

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


class Misbehave(Step):
    """Give the scripted engine faults, from now on."""

    verb = "misbehave"
    misbehave: Annotated[list[Fault], BeforeValidator(as_list, json_schema_input_type=list[Fault] | Fault)]
    """The faults. With `[]`, the engine is sound again."""

    async def take(self, context: Context) -> None:
        engine = context.rig.engine
        engine.misbehave(*self.misbehave)
        context.cleanup.callback(engine.misbehave, *engine.choice.faults)
