"""The scripted model's decisions: it answers each request from a script, and records both."""

import dataclasses
import os
import re
from typing import Any

import msgspec

from harness.drivers.llm.answers import Answer, HttpError, Reply, Step
from harness.drivers.llm.script import Script, current_turn, find_script, unanswered_call
from harness.evidence.model import ModelRequest, Party
from harness.evidence.store import Store
from harness.system.redaction import keep_secret

TITLE = "Scripted session"
TITLE_ORDER = re.compile(r"\b(create|generate|write)\b.{0,40}\btitle\b", re.IGNORECASE)
# The answer to a request that is no part of a scripted turn.
FILLER = "Noted."


class ScriptedModel:
    def __init__(self, store: Store, origin: str) -> None:
        self.key = keep_secret(f"sk-e2e-{os.urandom(12).hex()}")
        self.requests: list[ModelRequest] = []
        # If set, a turn may make more requests than its script has steps.
        self.lenient = False
        self._store = store
        self._origin = origin
        self._scripts: list[Script] = []
        self._surprises: list[str] = []
        self._scripted_sessions: set[str | None] = set()

    def url(self, party: Party) -> str:
        """The base URL for the host or for an engine. The path tells us who asks."""
        return f"{self._origin}/{party}"

    def script(self, prompt: str, *steps: Step, **options: Any) -> Script:
        """Answer the turn of this prompt, with one step for each request. The options are those of `Script`."""
        self._scripts.append(script := Script(prompt, steps, **options))
        self._scripted_sessions.add(script.session)
        return script

    def take_problems(self) -> list[str]:
        """Give the unexpected requests and unused steps, and forget them and all scripts."""
        unused = [
            f"{len(script.steps)} scripted step(s) for the prompt {script.prompt!r} were never requested"
            for script in self._scripts
            if script.steps and not script.optional and not script.used_up.is_set()
        ]
        problems, self._surprises, self._scripts = self._surprises + unused, [], []
        return problems

    def end_turns(self) -> None:
        """No turn outlives its host."""
        for script in self._scripts:
            script.ended |= script.session is not None

    def forget(self) -> None:
        self.take_problems()
        self.requests = []

    def complain(self, problem: str) -> HttpError:
        self._surprises.append(problem)
        return HttpError(400, f"dsh-e2e: {problem}")

    async def answer(self, request: ModelRequest) -> Answer:
        if not request.schemas and (request.party == "engine" or TITLE_ORDER.search(request.system[:200])):
            request.purpose = "title"
        script = await find_script(self._scripts, request) if request.purpose == "turn" else None
        if request.purpose == "turn" and not script and self._is_aside(request):
            request.purpose = "side"
        ref = f"model.jsonl:{len(self.requests) + 1}"
        answer = Reply(TITLE) if request.purpose == "title" else self._answer(request, script, ref)
        request.outcome = _describe(answer)
        self._store.append("model", request)
        request.ref = ref
        self.requests.append(request)
        return answer

    def _is_aside(self, request: ModelRequest) -> bool:
        """A plugin's own question, or one of an agent that it started."""
        return not request.schemas or bool(request.session and request.session not in self._scripted_sessions)

    def _answer(self, request: ModelRequest, script: Script | None, ref: str) -> Answer:
        if script:
            request.prompt = script.prompt
            script.requests.append(request)
        if request.purpose != "turn":
            return Reply(FILLER)
        if dangling := unanswered_call(request.messages):
            return self.complain(f"{ref} is refused, as a provider would refuse it: {dangling}")
        if not script and self.lenient:
            return Reply(FILLER)
        if not script:
            asked = next((message.text for message in current_turn(request.messages) if message.role == "user"), "")
            return self.complain(f"no scripted step for {ref}, the {request.party}'s request about {asked[:80]!r}")
        step = script.next_step()
        try:
            answer = step(request) if callable(step) else step
        except Exception as error:  # A step is the test's own code, and runs where the test cannot catch its errors.
            return self.complain(f"the scripted step for {ref} raised {error!r}")
        if isinstance(answer, Reply):
            calls = (
                msgspec.structs.replace(call, id=call.id or f"call_{os.urandom(6).hex()}") for call in answer.calls
            )
            return dataclasses.replace(answer, calls=tuple(calls))
        return Reply(answer) if isinstance(answer, str) else answer


def _describe(answer: Answer) -> str:
    if isinstance(answer, HttpError):
        return f"HTTP {answer.status}: {answer.message}"
    parts = [f"says {answer.text[:200]!r}"] * bool(answer.text) + [f"calls {call.name}" for call in answer.calls]
    return ", ".join(parts + [answer.ending] * (answer.ending != "complete"))
