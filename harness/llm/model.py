"""The scripted model's decisions: it answers each request from a script, and records both."""

import dataclasses
import os

import msgspec

from harness.evidence.model import ModelRequest, Party
from harness.evidence.store import Store
from harness.llm.script import Script, current_turn, find_script, unanswered_call
from harness.llm.steps import Answer, HttpError, Reply, Step
from harness.redaction import keep_secret

TITLE = "Scripted session"


class ScriptedModel:
    def __init__(self, store: Store, origin: str) -> None:
        self.key = keep_secret(f"sk-e2e-{os.urandom(12).hex()}")
        self.requests: list[ModelRequest] = []
        # If set, a request that no script answers gets this text, and is no problem.
        self.otherwise = ""
        self._store = store
        self._origin = origin
        self._scripts: list[Script] = []
        self._surprises: list[str] = []

    def url(self, party: Party) -> str:
        """The base URL for the host or for an engine. The path tells us who asks."""
        return f"{self._origin}/{party}"

    def script(
        self, prompt: str, *steps: Step, session: str | None = None, party: Party | None = None, optional: bool = False
    ) -> Script:
        """Answer the turn whose user message holds `prompt`, with one step for each request."""
        script = Script(prompt, steps, session=session, party=party, optional=optional)
        self._scripts.append(script)
        return script

    def take_problems(self) -> list[str]:
        """Give the unexpected requests and unused steps, and forget them and all scripts."""
        unused = [
            f"{len(script.steps)} scripted step(s) for the prompt {script.prompt!r} were never requested"
            for script in self._scripts
            if script.steps and not script.optional
        ]
        problems, self._surprises, self._scripts = self._surprises + unused, [], []
        return problems

    def forget(self) -> None:
        self.take_problems()
        self.requests = []

    def complain(self, problem: str) -> HttpError:
        self._surprises.append(problem)
        return HttpError(400, f"dsh-e2e: {problem}")

    def answer(self, request: ModelRequest) -> Answer:
        ref = f"model.jsonl:{len(self.requests) + 1}"
        if not request.schemas and (request.party == "engine" or "title" in request.system.lower()):
            request.purpose = "title"
            answer: Answer = Reply(TITLE)
        else:
            answer = self._answer_turn(request, ref)
        request.outcome = _describe(answer)
        self._store.append("model", request)
        request.ref = ref
        self.requests.append(request)
        return answer

    def _answer_turn(self, request: ModelRequest, ref: str) -> Answer:
        script = find_script(self._scripts, request)
        if script:
            request.prompt = script.prompt
            script.requests.append(request)
        if dangling := unanswered_call(request.messages):
            return self.complain(f"{ref} is refused, as a provider would refuse it: {dangling}")
        if not script and self.otherwise:
            return Reply(self.otherwise)
        if not script:
            asked = next((message.text for message in current_turn(request.messages) if message.role == "user"), "")
            return self.complain(f"no scripted step for {ref}, the {request.party}'s request about {asked[:80]!r}")
        step = script.steps.popleft()
        if not script.steps:
            script.used_up.set()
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
