"""Have the scripted model call tools, each call made up after the result of the one before."""

import json
import time
from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from harness.drivers.exercise import arguments
from harness.drivers.exercise.caller import TURN_SHARE, Caller, shown
from harness.drivers.host import observer
from harness.drivers.host.session import Session
from harness.drivers.llm.answers import Reply, call
from harness.evidence.contribution import Attempt, Outcome, Registered
from harness.evidence.model import ModelRequest
from harness.evidence.turn import Turn
from harness.session_log.turns import LoggedCall
from harness.system.errors import ScriptFault

RUN_CODE = "run_code"
DONE = "That was all."
# A plugin may make the agent go on after the last call.
SPARE_REQUESTS = 10
OUTCOMES: dict[str | None, Outcome] = {"INVALID_TOOL_OUTPUT": "invalid", "UNKNOWN_TOOL": "unusable"}


@dataclass(frozen=True)
class Wanted:
    """A call to make: with made-up arguments of this variant, or with the author's own."""

    tool: Registered
    given: arguments.Variant | Mapping[str, Any]


class ToolCalls:
    """After `run`, `attempts` has the calls by tool, and `turns` the turns that made them."""

    def __init__(self, caller: Caller, session: Session, wanted: Iterable[Wanted]) -> None:
        self.attempts: dict[str, list[Attempt]] = {}
        self.turns: list[Turn] = []
        self.through_code = False
        self._caller = caller
        self._session = session
        self._wanted = deque(wanted)
        self._made: list[tuple[str, Any, Attempt]] = []
        self._inputs: set[str] = set()
        self._is_open = False
        self._deadline = 0.0
        self._own_error: Exception | None = None

    async def run(self) -> None:
        """It takes several turns if a tool ends one, or if the calls are slow."""
        while self._wanted:
            left = len(self._wanted)
            await self._take_turn()
            if len(self._wanted) == left or self.turns[-1].logged.ending == "error":
                return

    async def _take_turn(self) -> None:
        self._made, self._deadline = [], time.time() + self._caller.rig.timeouts.turn * TURN_SHARE
        steps = [self._answer] * (len(self._wanted) + SPARE_REQUESTS)
        prompt = f"Try {self._wanted[0].tool.name}"
        pending = await self._session.prompt(prompt, *steps, optional=True, approve=True, answers=True)
        turn, overdue = await self._caller.patiently(pending.ended(), "tool", self._session.cancel)
        assert turn
        if self._own_error:
            raise ScriptFault(f"no call could be made up for the plugin's tools: {self._own_error!r}")
        self.turns.append(turn)
        self._close("")
        self._read_results(turn)
        if overdue and (attempts := self.attempts.get(overdue.name)):
            self._caller.finish(attempts[-1], overdue)
            self._wanted = deque(wanted for wanted in self._wanted if wanted.tool.name != overdue.name)

    def _answer(self, request: ModelRequest) -> Reply:
        try:
            return self._reply_to(request)
        except Exception as error:  # It would end the turn with an error, which looks like the plugin's doing.
            self._own_error = error
            return Reply(DONE)

    def _reply_to(self, request: ModelRequest) -> Reply:
        self._close(request.results[-1].text if request.results else "")
        if self._made and time.time() > self._deadline:
            return Reply(DONE)
        if request.tools == (RUN_CODE,):
            return self._program()
        made = self._next()
        return call(*made) if made else Reply(DONE)

    def _program(self) -> Reply:
        """Starting the sandbox is slow, so one program makes all the calls."""
        self.through_code = True
        lines = [
            f"await tools[{json.dumps(name)}]({json.dumps(given)}).catch(() => {{}})"
            for name, given in iter(self._next, None)
        ]
        return call(RUN_CODE, {"description": "Try the tools", "code": ";\n".join(lines)}) if lines else Reply(DONE)

    def _next(self) -> tuple[str, Any] | None:
        while self._wanted:
            wanted = self._wanted.popleft()
            tool = wanted.tool
            if isinstance(wanted.given, arguments.Variant):
                made = arguments.make(tool.schema, wanted.given, self._caller.values, tool.name)
            else:
                made = arguments.Arguments(dict(wanted.given))
            if (key := json.dumps([tool.name, made.value])) in self._inputs:
                continue
            self._inputs.add(key)
            about = f"{tool.description} {json.dumps(tool.schema, ensure_ascii=False)}"
            facts = {"free": made.free, "guessed": [""] * made.guessed, "about": about}
            self._made.append((tool.name, made.value, self._caller.begin(f"{tool.name} {shown(made.value)}", **facts)))
            self._caller.current, self._is_open = tool, True
            return tool.name, made.value
        return None

    def _close(self, text: str) -> None:
        if not self._is_open:
            return
        self._is_open = False
        name, given, attempt = self._made[-1]
        self._caller.finish(attempt)
        values = self._caller.values
        uses = [use for use in observer.uses(self._caller.rig) if (use.kind, use.name) == ("tool", name)]
        returned = uses[-1].value if uses else None
        attempt.returned = "" if returned is None else shown(returned)
        if arguments.destroys(name, given):
            values.forget(attempt.free)
            return
        values.learn(text, name)
        values.learn(returned, name)

    def _read_results(self, turn: Turn) -> None:
        logged = [inner for outer in turn.logged.calls for inner in (outer.nested if self.through_code else [outer])]
        if self.through_code and self._made:
            self._share_out(self._made[-1][2])
        for (name, _, attempt), result in zip(self._made, logged, strict=False):
            attempt.outcome, attempt.text = _outcome(result), result.result or ""
            self.attempts.setdefault(name, []).append(attempt)

    def _share_out(self, last: Attempt) -> None:
        """All that a program's calls threw has come at once."""
        errors, last.errors = last.errors, []
        by_name = {name: attempt for name, _, attempt in self._made}
        for error in errors:
            by_name.get(error.name, last).errors.append(error)
        for attempt in by_name.values():
            attempt.stopped = last.stopped


def _outcome(result: LoggedCall) -> Outcome:
    return OUTCOMES.get(result.error_code, "refused") if result.is_error else "answered"
