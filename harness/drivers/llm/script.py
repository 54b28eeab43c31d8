"""Which script answers a request. Scripts are found by session and content, never by order of arrival."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable, Iterable, Sequence

from harness.drivers.llm.answers import Step
from harness.evidence.model import Message, ModelRequest, Party


class Script:
    """The answers to one prompt, until its turn has ended.

    `party` None lets the host or an engine ask. `optional` steps may stay unused. With `repeats`, the last step answers
    all further requests, as a plugin may make the agent go on.
    """

    def __init__(
        self,
        prompt: str,
        steps: Iterable[Step],
        *,
        session: str | None = None,
        party: Party | None = None,
        optional: bool = False,
        repeats: bool = False,
    ) -> None:
        self.prompt = prompt
        self.steps = deque(steps)
        self.session = session
        self.party = party
        self.optional = optional
        self.repeats = repeats
        self.ended = False
        self.requests: list[ModelRequest] = []
        self.used_up = asyncio.Event()
        # Asks the session's log whether a request is this turn's, where the request itself does not tell.
        self.claims: Callable[[ModelRequest], Awaitable[bool]] | None = None

    def accepts(self, request: ModelRequest) -> bool:
        # An engine does not know the host's session id.
        same_session = self.session is None or request.party == "engine" or request.session in ("", self.session)
        return bool(self.steps) and not self.ended and same_session and self.party in (None, request.party)

    def next_step(self) -> Step:
        if len(self.steps) == 1:
            self.used_up.set()
        return self.steps[0] if self.repeats and self.used_up.is_set() else self.steps.popleft()


async def find_script(scripts: Sequence[Script], request: ModelRequest) -> Script | None:
    """Plugins recall old prompts, rewrite the new one, and quote it in requests of their own, which offer no tools."""
    candidates = [script for script in scripts if script.accepts(request)]
    quoted = _quoted_last(candidates, request)
    if quoted and (request.schemas or not quoted.claims):
        return quoted
    for script in [quoted] if quoted else candidates:
        # Without a session's id, only one turn at a time can be told from the others.
        if (request.session or len(candidates) == 1) and script.claims and await script.claims(request):
            return script if script.accepts(request) else None
    return None


def _quoted_last(scripts: Sequence[Script], request: ModelRequest) -> Script | None:
    for message in reversed(current_turn(request.messages)):
        if message.role == "user" and (found := [script for script in scripts if script.prompt in message.text]):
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
