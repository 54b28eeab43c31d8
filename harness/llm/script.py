"""Which script answers a request. Scripts are found by session and content, never by order of arrival."""

import asyncio
from collections import deque
from collections.abc import Iterable, Sequence

from harness.evidence.model import Message, ModelRequest, Party
from harness.llm.steps import Step


class Script:
    """The answers to one prompt. `party` None lets the host or an engine ask. `optional` steps may stay unused."""

    def __init__(
        self, prompt: str, steps: Iterable[Step], *, session: str | None, party: Party | None, optional: bool
    ) -> None:
        self.prompt = prompt
        self.steps = deque(steps)
        self.session = session
        self.party = party
        self.optional = optional
        self.requests: list[ModelRequest] = []
        self.used_up = asyncio.Event()

    def accepts(self, request: ModelRequest) -> bool:
        # An engine does not know the host's session id.
        same_session = self.session is None or request.party == "engine" or request.session in ("", self.session)
        return same_session and self.party in (None, request.party)


def find_script(scripts: Sequence[Script], request: ModelRequest) -> Script | None:
    """The script with steps left whose prompt stands latest in the turn under way."""
    candidates = [script for script in scripts if script.steps and script.accepts(request)]
    for message in reversed(current_turn(request.messages)):
        if message.role == "user" and (found := [script for script in candidates if script.prompt in message.text]):
            return max(found, key=lambda script: len(script.prompt))
    return None


def current_turn(messages: Sequence[Message]) -> Sequence[Message]:
    """The messages since the model last ended a turn."""
    ends = (index for index, message in enumerate(messages, 1) if message.role == "assistant" and not message.calls)
    return messages[max(ends, default=0) :]


def unanswered_call(messages: Sequence[Message]) -> str | None:
    """A provider refuses a conversation in which a tool call has no result before the model is to speak again."""
    waiting: dict[str, str] = {}
    for message in messages:
        if message.role == "assistant":
            if waiting:
                break
            waiting = {call.id: call.name for call in message.calls}
        elif message.role == "tool":
            waiting.pop(message.call_id, None)
    return next((f"the call {call_id} of {name} has no result" for call_id, name in waiting.items()), None)
