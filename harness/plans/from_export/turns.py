"""Turn one logged turn, with its commands, approvals and sub-agents, into steps."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from harness.plans.from_export.calls import Policy
from harness.plans.from_export.privacy import Scrubber
from harness.session_log.conversation import Conversation, Exchange
from harness.session_log.events import LoggedEvent
from harness.session_log.turns import LoggedCall
from harness.session_log.values import Row, as_text, decode, well_formed

MOST_REPLIES = 100
LONGEST_TEXT = 4000
# The host would retry these with a growing delay.
_RETRIED_STATUSES = (408, 409, 429)
_PROGRAMMING_ERROR = re.compile(r"Cannot (read|set) properties of \w+|is not (a function|defined|iterable)")


class TurnWriter:
    """It counts what it leaves out, changes and asserts. `children` are the sessions of sub-agents."""

    def __init__(self, scrubber: Scrubber, policy: Policy, children: Sequence[Conversation]) -> None:
        self.left_out: Counter[str] = Counter()
        self.changed: Counter[str] = Counter()
        self.asserted: Counter[str] = Counter()
        # The skills that the steps may use.
        self.mentioned: set[str] = set()
        self.needs_guard = False
        self._scrubber = scrubber
        self._policy = policy
        self._children = children

    def command(self, event: LoggedEvent) -> Iterator[Any]:
        if event.name == "compact":
            yield from ["compact"] * (event.outcome == "success")
        elif reason := self._policy.against_command(event.name):
            self.left_out[f"a run of /{self.name(event.name)}: {reason}"] += 1
        else:
            self.needs_guard |= self._policy.guards(f"/{event.name}")
            if event.outcome == "error":
                self.asserted[f"/{self.name(event.name)} succeeds. It failed with: {self.name(event.result)}"] += 1
            yield {"command": self.text(f"/{event.name} {event.input}".strip())}

    def turn(self, turn: Exchange) -> Iterator[Any]:
        prompt = self.text("\n\n".join(turn.prompts)).strip() or "(a prompt with no text)"
        self.mentioned.update(re.findall(r"(?<!\S)/([\w-]+)", prompt))
        replies, said, kept = self._replies(turn, self._policy)
        step: Row = {"prompt": prompt, "replies": replies, **self._users_part(turn, kept)}
        if turn.ending in ("aborted", "interrupted", None):
            replies.append({"stall": said or "..."})
            yield from [step, "cancel" if turn.ending == "aborted" else "kill"]
            return
        if turn.ending == "error":
            replies.append(self._model_error(turn))
            step["ends"] = "error"
        else:
            if turn.ending != "completed":
                self.changed[f"a turn that ended as {self.name(turn.ending or 'unknown')}, to one that completes"] += 1
            replies.append(said or "Done.")
        yield step
        yield from self._assertions(turn, kept)
        if any(event.kind == "compaction" and event.outcome == "success" for event in turn.events):
            self.changed["a compaction in the middle of a turn, to one after it"] += 1
            yield "compact"

    def _model_error(self, turn: Exchange) -> Row:
        status = turn.error.get("status")
        if type(status) is not int or not 400 <= status < 500 or status in _RETRIED_STATUSES:
            self.changed["a failure of the model, to HTTP 400, which the host does not retry"] += 1
            status = 400
        return {"error": status, "text": self.text(as_text(turn.error.get("message"))) or "failed"}

    def _users_part(self, turn: Exchange, kept: list[tuple[LoggedCall, Row]]) -> Row:
        ids = {call.id for call, _ in kept}
        approvals = [event for event in turn.events if event.kind == "approval" and event.id in ids]
        tasks = [as_text(arguments.get("prompt")) for call, arguments in kept if call.name == "subagent"]
        keys = {
            "approve": [as_text(event.outcome).startswith("allowed") for event in approvals],
            "answers": any(call.name == "ask_user_question" for call, _ in kept),
            "subagents": [{"task": task, "replies": self._replies_of_child(task)} for task in tasks if task.strip()],
        }
        if keys["answers"]:
            self.changed["the user's answers, to each question's first option"] += 1
        return {key: value for key, value in keys.items() if value}

    def _replies_of_child(self, task: str) -> list[Any]:
        first_turns = (child.turns[0] for child in self._children if child.turns)
        for turn in first_turns:
            if any(task[:200] in self.text(prompt) for prompt in turn.prompts):
                replies, said, _ = self._replies(turn, self._policy.in_a_child)
                return [*replies, said or "Done."]
        self.changed["a sub-agent whose log is not there, to one that answers at once"] += 1
        return ["Done."]

    def _assertions(self, turn: Exchange, kept: list[tuple[LoggedCall, Row]]) -> Iterator[Row]:
        """They keep the scenario red while the bug exists. A tool of the host may merely lack the user's files."""
        refused = {event.id for event in turn.events if event.kind == "approval" and event.outcome != "allowed-once"}
        for call in {call.name: call for call, _ in kept}.values():
            if not call.is_error or call.id in refused:
                continue
            name, error = self.name(call.name), self.name(call.result or "")
            if self._policy.is_plugins_failure(call):
                self.asserted[f"{name} succeeds. It failed with: {error}"] += 1
                yield {"expect": {"result": {"tool": name}}}
            elif sign := _PROGRAMMING_ERROR.search(error):
                self.asserted[f"{name} does not fail with: {error}"] += 1
                yield {"expect": {"absent": {"result": sign[0]}}}

    def _replies(self, turn: Exchange, policy: Policy) -> tuple[list[Any], str, list[tuple[LoggedCall, Row]]]:
        """The replies that call tools, the text after them, and the calls. A reply without one would end the turn."""
        replies: list[Any] = []
        texts: list[str] = []
        kept: list[tuple[LoggedCall, Row]] = []
        self.left_out += Counter({f"a reply before a turn's last {MOST_REPLIES}": len(turn.replies) - MOST_REPLIES})
        for reply in turn.replies[-MOST_REPLIES:]:
            texts += filter(None, [reply.text.strip()])
            safe = [(call, given) for call in reply.calls if (given := self._arguments(call, policy)) is not None]
            kept += safe
            if calls := [
                {"call": self.name(call.name)} | ({"arguments": given} if given else {}) for call, given in safe
            ]:
                said = {"text": self.text("\n\n".join(texts))} if texts else {}
                replies.append((calls[0] if len(calls) == 1 else {"calls": calls}) | said)
                texts = []
        return replies, self.text("\n\n".join(texts)), kept

    def _arguments(self, call: LoggedCall, policy: Policy) -> Row | None:
        """None for a call that is left out."""
        name, counts_before = call.name, self._scrubber.replaced.copy()
        try:
            arguments = self._scrubber.value(decode(well_formed((call.arguments or "{}").encode())))
        except (ValueError, RecursionError):
            arguments = None
        if type(arguments) is not dict or not name:
            reason: str | None = "its name or its arguments cannot be read"
        else:
            reason = policy.against_call(name, arguments)
        if reason:
            self._scrubber.replaced = counts_before
            self.left_out[f"a call of {self.name(name)}: {reason}"] += 1
            return None
        self.needs_guard |= policy.guards(name)
        if name == "skill":
            self.mentioned.add(as_text(arguments.get("name")))
        if name in ("edit", "write") and name not in policy.keep:
            return {key: self._cut(value) if type(value) is str else value for key, value in arguments.items()}
        return dict(arguments)

    def name(self, logged: str) -> str:
        return " ".join(self._scrubber.text(logged[:1000]).split())[:300]

    def text(self, text: str) -> str:
        return self._cut(self._scrubber.text(text[: 5 * LONGEST_TEXT]))

    def _cut(self, text: str) -> str:
        if len(text) <= LONGEST_TEXT:
            return text
        self.changed[f"a long text, to its first {LONGEST_TEXT} characters"] += 1
        return text[:LONGEST_TEXT]
