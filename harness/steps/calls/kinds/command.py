"""Slash commands. Whatever a user can type is legitimate input."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from harness.drivers.exercise import examples
from harness.drivers.exercise.order import order_of
from harness.drivers.exercise.patience import patiently
from harness.drivers.exercise.values import CHINESE, SAYS_PATTERN, TRICKY, WORD, is_harmless
from harness.drivers.exercise.variations import Knowledge
from harness.evidence.calls import Answer, Call, Input, Origin, Outcome
from harness.evidence.contribution import Registered
from harness.steps.calls.kinds.kind import CalledKind, shown

if TYPE_CHECKING:
    from harness.steps.calls.caller import Caller

OUTCOMES: dict[str, Outcome] = {"success": "answered", "unknown": "unusable"}
MOST_WORDS = 4
MOST_LOOKED_UP = 40


class CommandKind(CalledKind):
    async def send(self, caller: "Caller", given: Input) -> Answer:
        session = await caller.sessions.of(given.preset)
        running = session.command(_line(given), optional=True, approve=True, answers=True)
        done = await patiently(caller.rig, running, "command")
        if done.turn:
            caller.sessions.keep(done.turn)
        # The host's own words for a result that it cannot use.
        is_malformed = done.outcome == "crash" and done.text.startswith(f'command "{given.name}" ')
        outcome = "invalid" if is_malformed else OUTCOMES.get(done.outcome, "refused")
        return Answer(outcome=outcome, text=done.text.encode("utf-8", "replace").decode())

    def first_inputs(self, target: Registered, knowledge: Knowledge) -> Iterator[Input]:
        yield (bare := self._typed(target, [], "schema"))
        # What stands in angle brackets is a value, unless it lists choices.
        hint = re.sub(r"<[^<>|]*>", " ", target.hint)
        hinted = re.findall(r"(?<![\w-])-{0,2}[a-z][\w-]*", hint) if "|" in hint or hint != target.hint else []
        shown_lines = examples.command_lines(target.name, f"{target.description}\n{knowledge.readme}")
        for words in sorted([*([word] for word in hinted), *shown_lines], key=lambda words: order_of(words[0])):
            if all(map(is_harmless, words)):
                yield self._typed(target, words, "code")
        yield from self._continued(target, bare, knowledge)

    def least_inputs(self, target: Registered, knowledge: Knowledge) -> Iterator[Input]:
        yield self._typed(target, [], "schema")

    def from_sample(self, target: Registered, sample: Any) -> Input:
        return self._typed(target, [str(sample)], "sample")

    def around(self, target: Registered, call: Call, knowledge: Knowledge) -> Iterator[Input]:
        words = call.input.value["words"]
        if words and len(words) < MOST_WORDS and call.input.origins.get(f"/words/{len(words) - 1}") != "schema":
            yield from self._continued(target, call.input, knowledge)
        for line in examples.command_lines(target.name, call.answer.text):
            if all(map(is_harmless, line)):
                yield self._typed(target, line, "code")
        if not words and (files := [each.file for each in call.entered.functions if each.unentered]):
            yield from (
                self._typed(target, [word], "code") for word in knowledge.literals.words_in(files[0])[:MOST_LOOKED_UP]
            )

    def with_room(self, target: Registered, given: Input) -> Input:
        words = given.value["words"]
        is_open = len(words) < MOST_WORDS and not given.from_origin("schema")
        return given.putting(f"/words/{len(words)}", WORD, "schema") if is_open else given

    def shown(self, given: Input) -> str:
        return shown(_line(given))

    def authored(self, given: Input) -> dict[str, Any]:
        return {"command": _line(given), "any_answer": True}

    def _typed(self, target: Registered, words: Sequence[str], origin: Origin) -> Input:
        origins = {f"/words/{index}": origin for index in range(len(words))}
        return Input(kind=self.name, name=target.name, value={"words": list(words)}, origins=origins)

    def _continued(self, target: Registered, given: Input, knowledge: Knowledge) -> Iterator[Input]:
        at = f"/words/{len(given.value['words'])}"
        takes_pattern = SAYS_PATTERN.search(f"{target.description} {target.hint}")
        for text in (WORD, CHINESE, *([] if takes_pattern else [TRICKY])):
            yield given.putting(at, text, "schema")
        yield given.putting(at, str(knowledge.values.known_id("id", target.name) or 1), "code")


def _line(given: Input) -> str:
    return " ".join([f"/{given.name}", *map(str, given.value["words"])]).strip()
