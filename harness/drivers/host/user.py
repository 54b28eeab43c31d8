"""Stand in for the user when the host asks for an approval or puts a question."""

import asyncio
import contextlib
from collections import deque
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NoReturn

from harness.evidence.turn import Asked
from harness.system.errors import Halt, RpcError

if TYPE_CHECKING:
    from harness.drivers.host.client import Client

Approvals = bool | Sequence[bool] | None
"""One decision for all approvals, or one for each in order."""
Answers = bool | Sequence[str | Sequence[str]]
"""For each question in order, an option's label, several labels, or free text. True takes each first option."""

# A page or a plugin may be about to answer.
GRACE_SECONDS = 1


class User:
    def __init__(self, approve: Approvals = None, answers: Answers = ()) -> None:
        self.asked: list[Asked] = []
        self._always = approve if isinstance(approve, bool) else None
        self._decisions = deque(() if isinstance(approve, bool) else approve or ())
        self._takes_first_option = answers is True
        self._answers = deque(() if isinstance(answers, bool) else [answers] if isinstance(answers, str) else answers)
        self._has_replies = approve is not None or bool(answers)

    def unused(self) -> list[str]:
        """What was scripted and never asked for."""
        never_asked = self._always is not None and all(asked.kind != "approval" for asked in self.asked)
        approvals = ["an approval"] * (len(self._decisions) + never_asked)
        return approvals + [f"the answer {answer!r}" for answer in self._answers]

    async def attend(self, client: "Client", session: str) -> NoReturn:
        """Reply until cancelled. Fails when the session waits for something that has no reply."""
        if not self._has_replies:
            # Most turns have ended by then, and a late client is still sent all that waits.
            await asyncio.sleep(GRACE_SECONDS)
        unanswered: dict[str, Asked] = {}
        try:
            async with asyncio.timeout(None) as grace, contextlib.aclosing(client.stream("$events", {})) as events:
                reply = {"clientId": (await anext(events))["clientId"]}
                async for event in events:
                    if event["type"] == "cancel" and unanswered.pop(event["eventId"], None) and not unanswered:
                        grace.reschedule(None)
                    if event["type"] != "waterfall":
                        continue
                    value = self._reply(event["event"], event["request"]) if event["agentId"] == session else _NOT_OURS
                    if value is None:
                        unanswered[event["eventId"]] = self.asked[-1]
                        grace.reschedule(asyncio.get_running_loop().time() + GRACE_SECONDS)
                    elif value is not _NOT_OURS:
                        outcome = {"eventId": event["eventId"], "outcome": {"kind": "result", "value": value}}
                        with contextlib.suppress(RpcError):  # Somebody else was first.
                            await client.rpc("$events/result", reply | outcome)
        except TimeoutError:
            pass
        asked = next(iter(unanswered.values()))
        what, key = ("an approval", "approve") if asked.kind == "approval" else ("an answer", "answers")
        raise Halt("turn.ends", f"the turn waits for {what}: {asked.text}\nGive the user's reply with `{key}`.")

    def _reply(self, event: str, request: Any) -> Any:
        if event == "approval/request":
            decision = self._decisions.popleft() if self._decisions else self._always
            text = ": ".join(filter(None, (request.get("toolName"), request.get("reason"))))
            self.asked.append(Asked("approval", text, decision))
            return None if decision is None else "allowed-once" if decision else "rejected"
        if event != "user-questions/request":
            return _NOT_OURS
        answers = []
        for question in request["questions"]:
            labels = [option["label"] for option in question.get("options") or []]
            given = self._next_answer(labels)
            self.asked.append(Asked("question", question["question"], given))
            if given is None:
                return None
            custom = ", ".join(text for text in given if text not in labels)
            selected = [text for text in given if text in labels]
            answers.append({"id": question["id"], "selected": selected} | ({"custom": custom} if custom else {}))
        return {"answers": answers}

    def _next_answer(self, labels: list[str]) -> list[str] | None:
        if self._takes_first_option:
            return labels[:1] or ["yes"]
        if not self._answers:
            return None
        answer = self._answers.popleft()
        return [answer] if isinstance(answer, str) else list(answer)


_NOT_OURS = object()
