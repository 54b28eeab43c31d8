"""The scripted model's decisions: it answers each request from a script, and records both."""

import dataclasses
import os
import re
from collections.abc import Awaitable, Callable
from typing import Any

import msgspec

from harness.drivers.llm.answers import Answer, HttpError, Reply, Step
from harness.drivers.llm.script import Script, current_turn, half_surrogate, is_agents_own, quoted_last, unanswered_call
from harness.evidence.model import ModelRequest, Party
from harness.evidence.store import Store
from harness.session_log.values import Row
from harness.session_log.whereabouts import woken_by_subagent
from harness.system.redaction import keep_secret

TITLE = "Scripted session"
TITLE_ORDER = re.compile(r"\b(create|generate|write)\b.{0,40}\btitle\b", re.IGNORECASE)
# The answer to a request that is no part of a scripted turn.
FILLER = "Noted."


class ScriptedModel:
    def __init__(self, store: Store, origin: str, read_rows: Callable[[str], Awaitable[list[Row]]]) -> None:
        self.key = keep_secret(f"sk-e2e-{os.urandom(12).hex()}")
        self.requests: list[ModelRequest] = []
        # If set, a request that no script foresees gets a short answer and is no fault.
        self.lenient = False
        self._read_rows = read_rows
        self._store = store
        self._origin = origin
        self._scripts: list[Script] = []
        self._surprises: list[str] = []
        self._scripted_sessions: set[str] = set()

    def url(self, party: Party) -> str:
        """The base URL for the host or for an engine. The path tells us who asks."""
        return f"{self._origin}/{party}"

    def script(self, prompt: str, *steps: Step, **options: Any) -> Script:
        """Answer the turn of this prompt, with one step for each request. The options are those of `Script`."""
        self._scripts.append(script := Script(prompt, steps, **options))
        if script.session:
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
            script.ended |= bool(script.session or script.beside)

    def forget(self) -> None:
        self.take_problems()
        self.requests = []

    def complain(self, problem: str) -> HttpError:
        self._surprises.append(problem)
        return HttpError(400, f"dsh-e2e: {problem}")

    async def answer(self, request: ModelRequest) -> Answer:
        is_title = not request.schemas and (request.party == "engine" or TITLE_ORDER.search(request.system[:200]))
        if is_title and request.purpose == "turn":
            request.purpose = "title"
        script = None if request.purpose == "title" else await self._place(request)
        if script and script.held_until:
            await script.held_until.wait()
        ref = f"model.jsonl:{len(self.requests) + 1}"
        answer = Reply(TITLE) if request.purpose == "title" else self._answer(request, script, ref)
        if script:
            script.on_answer(request, answer)
        request.outcome = _describe(answer)
        self._store.append("model", request)
        request.ref = ref
        # Nearly every request has the tools and the system prompt of the one before.
        for earlier in self.requests[-2:]:
            request.schemas = earlier.schemas if earlier.schemas == request.schemas else request.schemas
            request.system = earlier.system if earlier.system == request.system else request.system
        self.requests.append(request)
        return answer

    async def _place(self, request: ModelRequest) -> Script | None:
        """Find the request's script. One that has none and is no agent's own gets the purpose `side`."""
        candidates = [script for script in self._scripts if script.accepts(request)]
        if request.purpose == "compaction":
            return next(iter(candidates), None)
        if request.party == "engine":
            return quoted_last(candidates, request) or await self._only_turn(candidates)
        sessions = {request.session} if request.session else {script.session or "" for script in candidates}
        logs = {session: await self._read_rows(session) for session in sessions & self._scripted_sessions}
        askers = {session: rows for session, rows in logs.items() if is_agents_own(request, rows)}
        turns = [
            script
            for script in candidates
            if script.is_under_way and script.session in askers and script.is_under_way(askers[script.session])
        ]
        by_content = [script for script in candidates if not script.is_under_way and script.beside not in askers]
        script = turns[0] if len(turns) == 1 else quoted_last(turns or by_content, request)
        if not script and (request.session not in askers or woken_by_subagent(askers[request.session])):
            request.purpose = "side"
        return script

    async def _only_turn(self, scripts: list[Script]) -> Script | None:
        """An engine's request names no session. If a bridge rewrote the prompt, only a lone turn can be told."""
        if len(scripts) == 1 and (script := scripts[0]).session and script.is_under_way:
            return script if script.is_under_way(await self._read_rows(script.session)) else None
        return None

    def _answer(self, request: ModelRequest, script: Script | None, ref: str) -> Answer:
        # Another request may have taken the last step while we read the log.
        script = script if script and script.steps else None
        if script:
            request.prompt = script.prompt
            script.requests.append(request)
        elif request.purpose != "turn":
            return Reply(FILLER)
        if refusal := unanswered_call(request.messages) or half_surrogate(request):
            return self.complain(f"{ref} is refused, as a provider would refuse it: {refusal}")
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
