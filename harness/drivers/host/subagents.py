"""The sub-agents of one turn."""

import asyncio
import re
from collections.abc import Mapping, Sequence
from functools import partial

from harness.drivers.llm.answers import Answer, Reply, Step
from harness.drivers.llm.model import FILLER, ScriptedModel
from harness.drivers.llm.script import Script
from harness.evidence.model import ModelRequest
from harness.evidence.turn import Subagent
from harness.session_log import LoggedTurn, whereabouts
from harness.session_log.values import Row, as_object, text_of

HOST_TOOLS = ("subagent", "subagent_fork")
# A preset may set the tool up to wait for its child. That shows only by the call not returning.
WAITING_SECONDS = 5
STARTED = re.compile(r"started subagent ([\w/-]+)")


class Subagents:
    """The host's own tool returns at once, and the child's end wakes the parent. So that this never falls into the
    middle of the parent's turn, such a child gets no answer before that turn has ended."""

    def __init__(
        self, model: ScriptedModel, parent: str, scripts: Mapping[str, Sequence[Step]], *, optional: bool
    ) -> None:
        self.released = asyncio.Event()
        self._giving_up: asyncio.TimerHandle | None = None
        self._model = model
        self._parent = parent
        self.scripts: list[Script] = [
            model.script(task, *steps, beside=parent, optional=optional) for task, steps in scripts.items()
        ]

    def notice_calls(self, request: ModelRequest, answer: Answer) -> None:
        if self._giving_up:
            self._giving_up.cancel()
        has_delegated = False
        for call in answer.calls if isinstance(answer, Reply) else ():
            arguments = as_object(call.arguments)
            task = arguments.get("prompt")
            if call.name in HOST_TOOLS and isinstance(task, str) and arguments.get("run_in_background") is not False:
                script = next((script for script in self.scripts if script.prompt in task), None)
                if not script:
                    script = self._model.script(task, FILLER, beside=self._parent, optional=True, repeats=True)
                    self.scripts.append(script)
                script.held_until = self.released
                has_delegated = True
        if has_delegated:
            self._giving_up = asyncio.get_running_loop().call_later(WAITING_SECONDS, self.released.set)

    def have_reported(self, turn: LoggedTurn, rows: Sequence[Row]) -> bool:
        """Whether each child that the host's tool started has ended, and the parent has dealt with that."""
        ended = {row["data"]["turn"] for row in rows if row["type"] == "turn/end"}
        return all(
            whereabouts.taken_in(rows, partial(_is_notice_of, child)) in ended for child in _children(turn, rows)
        )

    def close(self, turn: LoggedTurn | None, rows: Sequence[Row]) -> list[Subagent]:
        requests = [request for script in self.scripts for request in script.requests]
        for script in self.scripts:
            script.ended = True
        found = []
        for child in dict.fromkeys(
            [*(_children(turn, rows) if turn else ()), *(request.session for request in requests)]
        ):
            notice = next(filter(partial(_is_notice_of, child), whereabouts.queued(rows)), {})
            own = [request for request in requests if request.session == child]
            found.append(Subagent(child, own, text_of(notice.get("content"))))
        return found


def _children(turn: LoggedTurn, rows: Sequence[Row]) -> list[str]:
    """Their sessions. A host that gives sub-agents names answers with the name, and logs whose it is."""
    catalogue = (as_object(row.get("data")) for row in rows if row["type"] == "subagent/catalog")
    ids = {entry["name"]: entry["childId"] for entry in catalogue if "name" in entry and "childId" in entry}
    results = [call.result or "" for call in turn.calls if call.name in HOST_TOOLS and not call.is_error]
    return [str(ids.get(started[1], started[1])) for result in results if (started := STARTED.search(result))]


def _is_notice_of(child: str, message: Row) -> bool:
    source = whereabouts.source_of(message)
    is_its_own = source.get("senderSessionId") == child or child in text_of(message.get("content"))
    return source.get("kind") == whereabouts.SUBAGENT_NOTICE and is_its_own
