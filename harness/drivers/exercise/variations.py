"""Vary an input that got somewhere, by what its call has shown of the code."""

import functools
import itertools
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from harness.drivers.exercise import documents, site, workspace
from harness.drivers.exercise.examples import choices_in
from harness.drivers.exercise.literals import Compared, Literals
from harness.drivers.exercise.names import words_of
from harness.drivers.exercise.patterns import text_matching
from harness.drivers.exercise.values import UNKNOWN_TEXT, WORD, Values, is_harmless
from harness.evidence.calls import Call, Input, Origin, Trace
from harness.system import pointers

MARK = re.compile(r"zq\d+x")
FEW_FIELDS, MOST_FIELDS = 3, 8
MOST_FOR_A_FIELD = 60
MOST_MISSING = 40
LARGEST_NUMBER = 10_000
MOST_ITEM_FIELDS = 40
TYPES: dict[str, type] = {"text": str, "number": int, "boolean": bool, "list": list, "object": dict}
OTHER_TYPES: tuple[Any, ...] = (WORD, {}, [{}], [WORD], 1, True)
# In an answer, these would look like what a missing value leaves behind.
LOOKS_MISSING = re.compile(r"undefined|NaN|\[object |Invalid Date")


@dataclass(frozen=True)
class Knowledge:
    """All that inputs are made from. `readme` is that of the package."""

    values: Values
    literals: Literals
    readme: str

    def value_at(self, pointer: str, user: str) -> Any:
        """For a field with no schema. What a service lists is most often records, which the plugin reads later."""
        name = pointers.name_of(pointer)
        if pointer.startswith("/reply") and self.literals.shapes.get(name) == "list":
            fields = self.literals.fields_of_items[:MOST_ITEM_FIELDS]
            return [{each: self._value(each, user) for each in fields} or WORD]
        return self._value(name, user)

    def _value(self, name: str, user: str) -> Any:
        shape = self.literals.shapes.get(name)
        if shape == "time":
            return self.values.text("time", "full")
        return self.values.field(name, "full", user, shape and TYPES[shape])


def free_texts(given: Input) -> list[str]:
    """The pointers of the texts that we made up."""
    made_up = given.from_origin("schema", "guess")
    return [at for at in made_up if at != "/body" and isinstance(pointers.get(given.value, at), str)]


def marked(given: Input) -> Input:
    """To be traced, with a mark in the place of each made-up text that is no path or address of the run's own."""
    for number, pointer in enumerate(free_texts(given)):
        text = pointers.get(given.value, pointer)
        if pointer == "/path":
            given = given.putting(pointer, f"{text.rpartition('/')[0]}/zq{number}x", "guess")
        elif "${" not in text[:2]:
            given = given.putting(pointer, f"zq{number}x", given.origins[pointer])
    return given.but(is_traced=True)


def filled(given: Input, call: Call, trace: Trace, knowledge: Knowledge) -> Iterator[Input]:
    """With the fields that the code looked for and did not find: all of them, and then each alone."""
    missing = [at for at in trace.missing if not at.startswith("/headers")][:MOST_MISSING]
    values = {at: knowledge.value_at(at, given.name) for at in missing}
    whole = functools.reduce(lambda changed, at: changed.putting(at, values[at], "guess"), missing, given)
    yield from [whole] * bool(missing)
    yield from (given.putting(at, values[at], "guess") for at in missing[:MOST_FIELDS])
    # A field's mere presence often enters nothing new, so no later variation would give it the value that does.
    for pointer in missing:
        wanted = [each for each in _compared_with(pointers.name_of(pointer), call, knowledge) if _is_safe(each)]
        yield from (whole.putting(pointer, value, "guess") for value in wanted[:MOST_FIELDS])
    # A name may not tell the type.
    for pointer in missing if len(missing) <= FEW_FIELDS else ():
        yield from (given.putting(pointer, value, "guess") for value in OTHER_TYPES if not pointer.startswith("/query"))


def open_fields(given: Input) -> list[str]:
    """Those that hold our usual words, or an empty object, for want of anything better."""
    values = {at: pointers.get(given.value, at) for at in given.from_origin("schema", "guess") if at.count("/") > 1}
    return [
        at
        for at, value in values.items()
        if value == {} or (isinstance(value, str) and (WORD in value or value == UNKNOWN_TEXT))
    ]


def with_documents(given: Input) -> Iterator[Input]:
    """In the first open fields, and then in all of them. Every second one gets another version."""
    fields = open_fields(given)
    for some in dict.fromkeys([tuple(fields[:2]), tuple(fields[:1]), tuple(fields)]):
        for document in (*documents.TEXTS, *documents.DATA):
            changed = given
            for number, pointer in enumerate(some):
                changed = _holding(changed, pointer, documents.edited(document) if number % 2 else document)
            yield changed
    untyped = [at for at in fields if given.origins[at] == "guess"]
    for pair in itertools.permutations(documents.DATA, 2) if untyped else ():
        changed = given
        for pointer, document in zip(untyped, pair, strict=False):
            changed = changed.putting(pointer, document, "data")
        yield changed


def _holding(given: Input, at: str, document: Any) -> Input:
    if isinstance(document, str):
        return given.putting(at, document, "guess" if given.origins[at] == "guess" else "code")
    return given.putting(at, json.dumps(document), "data")


def candidates(given: Input, call: Call, trace: Trace, knowledge: Knowledge) -> Iterator[tuple[str, Any, Origin]]:
    """Other values for its fields, the likeliest first. `given` is the call's input, perhaps with room for more."""
    fields = [at for at in given.origins if at != "/body" and type(pointers.get(given.value, at)) in (str, int)]
    # A refusal names the field that it is about.
    fields.sort(key=lambda at: pointers.name_of(at) not in call.answer.text)
    lists = {at: list(dict.fromkeys(_for_field(given, at, call, trace, knowledge))) for at in fields[:MOST_FIELDS]}
    for index in range(MOST_FOR_A_FIELD):
        yield from ((at, *found[index]) for at, found in lists.items() if index < len(found))


def _for_field(given: Input, at: str, call: Call, trace: Trace, knowledge: Knowledge) -> Iterator[tuple[Any, Origin]]:
    now, name, memory = pointers.get(given.value, at), pointers.name_of(at), knowledge.values.memory
    own = _compared_with(name, call, knowledge)
    yield from ((value, "plugin") for value in memory.named(name)[:3] if type(value) is type(now) and _is_safe(value))
    if not isinstance(now, str):
        yield from ((value + step, "code") for value in own if isinstance(value, int) for step in (0, 1, -1))
        return
    if "${workspace}" in now or "." in now[-6:]:
        yield from ((path, "plugin") for path in memory.files[::-1][:3])
    if now.startswith("${site}"):
        yield from ((f"${{site}}{path}", given.origins[at]) for path in site.PAGES)
    if now.endswith("docs/sample.md"):
        yield from ((f"{now[:-2]}{extension}", "code") for extension in workspace.SAMPLES)
        yield now.removesuffix("/sample.md"), "code"
    texts: list[Any] = [*own, *trace.compared.get(at, ()), *map(text_matching, trace.patterns.get(at, ()))]
    if given.origins[at] in ("schema", "guess"):
        texts += choices_in(call.answer.text) if not call.errors or call.errors[0].raiser == "hand" else []
        texts += [each.value for each in _comparisons(call, knowledge)]
    yield from (
        (text, "code") for text in texts if text and isinstance(text, str) and _is_safe(text, is_path=at == "/path")
    )


def _comparisons(call: Call, knowledge: Knowledge) -> list[Compared]:
    """Those in the functions of this call that have code which never ran."""
    open_functions = [each for each in call.entered.functions if each.unentered]
    return [each for function in open_functions for each in knowledge.literals.compared_in(function)]


def _compared_with(name: str, call: Call, knowledge: Knowledge) -> list[str | int]:
    values = (each.value for each in _comparisons(call, knowledge) if words_of(each.subject) == words_of(name))
    return [value for value in values if isinstance(value, str) or value < LARGEST_NUMBER]


def _is_safe(value: str | int, *, is_path: bool = False) -> bool:
    text = str(value)
    is_own = text.startswith("${workspace}") or (is_path and ".." not in text and "//" not in text)
    return (is_own or is_harmless(text)) and not (LOOKS_MISSING.search(text) or MARK.search(text))


def retyped(call: Call) -> Iterator[Input]:
    """With another type for each guess, first for those that the refusal or the error names."""
    given, said = call.input, " ".join([call.answer.text, *(f"{error.error} {error.code}" for error in call.errors)])
    guesses = [at for at in given.from_origin("guess") if pointers.keys_of(at)[0] in ("body", "arguments", "reply")]
    guesses = [at for at in guesses if at != "/body"]
    named = [at for at in guesses if re.search(rf"\b{re.escape(pointers.name_of(at))}\b", said)]
    for pointer in (named or guesses[::-1])[:3]:
        for value in (
            each
            for each in OTHER_TYPES
            if type(each) is list or type(each) is not type(pointers.get(given.value, pointer))
        ):
            yield given.putting(pointer, value, "guess")


def thinned(given: Input) -> Iterator[Input]:
    """With one field left out, or one switch turned."""
    fields = [
        (at, value) for at, value in pointers.leaves(given.value) if at.count("/") == 2 and not at.startswith("/words")
    ]
    for pointer, value in fields[: 2 * MOST_FIELDS]:
        if isinstance(value, bool):
            yield given.but(value=pointers.put(given.value, pointer, not value))
        if len(fields) > 1:
            # No schema says what a request must hold, so to leave a field out is a guess of ours.
            part = pointer.rpartition("/")[0]
            yield given.without(pointer).but(open_parts=given.open_parts or (part,) * (part in ("/body", "/query")))
