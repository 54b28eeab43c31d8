"""A turn from its prompt to its end."""

import asyncio
import contextlib
import os
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, TypeVar

from harness.drivers.host.instance import Instance
from harness.drivers.host.subagents import Subagents
from harness.drivers.host.user import Answers, Approvals, User
from harness.drivers.llm.answers import Step
from harness.drivers.llm.model import FILLER
from harness.evidence.turn import Subagent, Turn
from harness.session_log import LoggedTurn, whereabouts
from harness.session_log.turns import Transcript
from harness.session_log.values import Row
from harness.system.errors import Halt, ScriptFault

if TYPE_CHECKING:
    from harness.drivers.host.server import Host

T = TypeVar("T")


class TurnOptions(TypedDict, total=False):
    """`subagents` maps words of a sub-agent's task to its steps. `optional` and `repeats` are those of `Script`."""

    optional: bool
    repeats: bool
    approve: Approvals
    answers: Answers
    subagents: Mapping[str, Sequence[Step]]


class _Session(Protocol):
    instance: Instance
    id: str
    busy_in: "Host | None"
    errors: list[str]

    async def preset(self) -> str | None: ...


class PendingTurn:
    """`is_source` knows the prompt by its source when it enters the session's inbox."""

    def __init__(
        self,
        session: _Session,
        prompt: str,
        steps: Sequence[Step],
        is_source: Callable[[Row], bool],
        *,
        optional: bool = False,
        repeats: bool = False,
        approve: Approvals = None,
        answers: Answers = (),
        subagents: Mapping[str, Sequence[Step]] | None = None,
    ) -> None:
        self.session = session
        self.started = time.time()
        self.user = User(approve, answers)
        self._instance = instance = session.instance
        self._is_source = is_source
        self._optional = optional
        self._rows: dict[int, Row] = {}
        self._subagents = Subagents(instance.model, session.id, subagents or {}, optional=optional)
        self.script = instance.model.script(
            prompt,
            *(steps or [f"Reply {os.urandom(4).hex()}."]),
            session=session.id,
            optional=optional,
            repeats=repeats or not steps,
        )
        self.script.is_under_way = self._is_under_way
        self.script.on_answer = self._subagents.notice_calls

    async def attend(self, work: Awaitable[T], what: str) -> T:
        """Await the work, and meanwhile give the user's replies."""
        host = self._instance.host
        replies = self.user.attend(host.client, self.session.id)
        done: T = await host.guard(_first_of(work, replies), "turn.ends", what, self._instance.timeouts.turn)
        return done

    async def reaches_last_step(self) -> bool:
        """Wait until the model has been asked for the script's last step, such as a stall, or the turn has ended."""
        either = _first_of(self.script.used_up.wait(), self._follow(self._ended_turn))
        await self.attend(either, f"a model request about {self.script.prompt!r}")
        return self.script.used_up.is_set()

    async def reached_last_step(self) -> None:
        if not await self.reaches_last_step() and (logged := self._ended_turn()):
            self._raise_if_misplaced(logged)
            raise Halt("turn.ends", f"the turn ended ({logged.ending}) before its last step. {logged.error}")

    async def ended(self) -> Turn:
        prompt = self.script.prompt
        try:
            logged = await self.attend(self._follow(self._ended_turn), f"the end of the turn {prompt!r}")
        finally:
            self._subagents.released.set()
        self._instance.store.event(f"turn {logged.number} of {self.session.id} ended: {logged.ending}")
        self.session.errors += [logged.error] * (logged.ending == "error")
        self.script.ended, ended = True, time.time()
        subagents = await self._wind_up(logged)
        self._raise_if_misplaced(logged)
        preset, requests = await self.session.preset(), self.script.requests
        return Turn(self.session.id, preset, prompt, logged, requests, self.started, ended, self.user.asked, subagents)

    async def ended_if_begun(self, *, expected: bool) -> Turn | None:
        """For a command, which may start no turn."""
        self.script.optional |= self.script.repeats
        self._keep(await self._instance.latest_rows(self.session.id))
        if expected or any(row["type"] == "turn/start" for row in self._new_rows()):
            return await self.ended()
        self.script.ended = True
        await self._wind_up(None)
        return None

    async def _wind_up(self, logged: LoggedTurn | None) -> list[Subagent]:
        """Leave nothing running that would reach a later turn or test."""
        subagents = self._subagents
        if logged and logged.ending == "completed" and not subagents.have_reported(logged, self._new_rows()):
            reports = self._follow(lambda: subagents.have_reported(logged, self._new_rows()))
            await self.attend(reports, "the end of the turn's sub-agents")
        for script in subagents.scripts:
            if not (script.optional or script.held_until or script.used_up.is_set()):
                await self.attend(script.used_up.wait(), f"a sub-agent's model request about {script.prompt!r}")
        self.session.busy_in = None
        for reply in [] if self._optional else self.user.unused():
            self._instance.model.complain(f"{reply} was scripted for {self.script.prompt!r}, but never asked for")
        return subagents.close(logged, self._new_rows())

    def _raise_if_misplaced(self, logged: LoggedTurn) -> None:
        requests = self._instance.model.requests
        took_filler = any(request.purpose == "side" and request.time >= self.started for request in requests)
        if took_filler and FILLER in logged.text and not self.script.used_up.is_set():
            self.script.optional = True
            raise ScriptFault(f"dsh-e2e could not tell which model request was that of {self.script.prompt!r}")

    async def _follow(self, look: Callable[[], T | None]) -> T:
        """Take in the session's rows until the look finds something after the end of a turn."""
        async with contextlib.aclosing(self._instance.host.client.follow(self.session.id)) as batches:
            async for rows in batches:
                self._keep(rows)
                if any(row["type"] == "turn/end" for row in rows) and (found := look()):
                    return found
        raise ConnectionError("the host closed the session's stream")

    def _keep(self, rows: Sequence[Row]) -> None:
        # The host gives only the latest rows, and a long turn outgrows them.
        self._rows.update((row["seq"], row) for row in rows)

    def _new_rows(self) -> list[Row]:
        return [row for _, row in sorted(self._rows.items()) if row["time"] >= int(self.started * 1000)]

    def _turns(self) -> list[LoggedTurn]:
        transcript = Transcript()
        for seq, row in sorted(self._rows.items()):
            transcript.add(row, seq + 2)
        return transcript.turns()

    def _number(self) -> int | None:
        """Which turn is this one, if it has begun."""
        rows = self._new_rows()
        taken = whereabouts.taken_in(rows, lambda message: self._is_source(whereabouts.source_of(message)))
        if taken:
            return taken
        # A bridge with a loop of its own may log no inbox, and a plugin may swap the prompt there.
        begun = {row["data"]["turn"] for row in rows if row["type"] == "turn/start"}
        turns = [turn for turn in self._turns() if turn.number in begun]
        ours = [turn for turn in turns if any(self.script.prompt in text for text in turn.prompts)]
        if taken is None:
            ours += turns
        return ours[0].number if ours else None

    def _is_under_way(self, rows: Sequence[Row]) -> bool:
        self._keep(rows)
        return (number := self._number()) is not None and number == whereabouts.open_turn(rows)

    def _ended_turn(self) -> LoggedTurn | None:
        """A faulty plugin may give an older turn's number again, so the latest with that number counts."""
        number = self._number()
        turn = next((turn for turn in reversed(self._turns()) if turn.number == number), None)
        return turn if turn and turn.ending else None


async def _first_of(*works: Awaitable[Any]) -> Any:
    tasks = [asyncio.ensure_future(work) for work in works]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task.done()).result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
