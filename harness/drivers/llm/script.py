"""Which script answers a request. It is found by the session's log or by content, never by order of arrival."""

import asyncio
import re
from collections import deque
from collections.abc import Callable, Iterable, Sequence

from harness.drivers.llm.answers import Answer, Step
from harness.evidence.model import Message, ModelRequest, Party, Purpose
from harness.session_log import whereabouts
from harness.session_log.values import Row

HALF_SURROGATE = re.compile("[\ud800-\udfff]")


class Script:
    """The answers to one prompt, until its turn has ended.

    `party` None lets the host or an engine ask. `optional` steps may stay unused. With `repeats`, the last step answers
    all further requests, as a plugin may make the agent go on. `beside` is a session whose own agent is never answered.
    """

    def __init__(
        self,
        prompt: str,
        steps: Iterable[Step],
        *,
        session: str | None = None,
        beside: str | None = None,
        party: Party | None = None,
        purpose: Purpose = "turn",
        optional: bool = False,
        repeats: bool = False,
    ) -> None:
        self.prompt = prompt
        self.steps = deque(steps)
        self.session = session
        self.beside = beside
        self.party = party
        self.purpose = purpose
        self.optional = optional
        self.repeats = repeats
        self.ended = False
        self.requests: list[ModelRequest] = []
        self.used_up = asyncio.Event()
        # Tells from the session's latest rows whether the turn under way is this script's.
        self.is_under_way: Callable[[Sequence[Row]], bool] | None = None
        self.on_answer: Callable[[ModelRequest, Answer], None] = lambda request, answer: None
        # While this is set and not done, answers are held back.
        self.held_until: asyncio.Event | None = None

    def accepts(self, request: ModelRequest) -> bool:
        # An engine does not know the host's session id.
        same_session = self.session is None or request.party == "engine" or request.session in ("", self.session)
        same_kind = self.party in (None, request.party) and self.purpose == request.purpose
        return bool(self.steps) and not self.ended and same_session and same_kind

    def next_step(self) -> Step:
        if len(self.steps) == 1:
            self.used_up.set()
        return self.steps[0] if self.repeats and self.used_up.is_set() else self.steps.popleft()


def is_agents_own(request: ModelRequest, rows: Sequence[Row]) -> bool:
    """Whether the session's agent sent this. A plugin's own request may quote the prompt, and may offer tools."""
    if not (awaited := whereabouts.awaited(rows)):
        return False
    # On its way out, a plugin may still change the request's tools or its system prompt.
    if any(prompt in request.system for prompt in awaited.system_prompts):
        return True
    if awaited.tools is None:
        return bool(request.schemas)
    if not awaited.tools:
        return not request.schemas and not awaited.system_prompts
    return 2 * len(awaited.tools.intersection(request.tools)) > len(awaited.tools)


def quoted_last(scripts: Sequence[Script], request: ModelRequest) -> Script | None:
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


def half_surrogate(request: ModelRequest) -> str | None:
    """Half of a surrogate pair is no text in UTF-8. It stays in the history, so every later request is refused too."""
    texts = [
        request.system,
        *(message.text for message in request.messages),
        *(tool.description for tool in request.schemas),
    ]
    found = next(filter(None, (HALF_SURROGATE.search(text) for text in texts if not text.isascii())), None)
    return found and f"it holds half of a surrogate pair, after {found.string[: found.start()][-40:]!r}"
