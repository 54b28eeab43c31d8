"""What tools and RPC methods share: their arguments come from a JSON Schema."""

from collections.abc import Iterator
from typing import Any

from harness.drivers.exercise import arguments, examples
from harness.drivers.exercise.order import CREATES, order_of
from harness.drivers.exercise.schemas import count_errors, flattened
from harness.drivers.exercise.values import is_harmless
from harness.drivers.exercise.variations import Knowledge
from harness.evidence.calls import Call, Input, Origin
from harness.evidence.contribution import Registered
from harness.steps.calls.kinds.kind import CalledKind
from harness.system import pointers

ARGUMENTS = "/arguments"


class KindWithSchema(CalledKind):
    def first_inputs(self, target: Registered, knowledge: Knowledge) -> Iterator[Input]:
        # What another program does with a call cannot be guarded.
        if target.plugin:
            yield from self._made(target, arguments.variants(target.schema, target.name), knowledge)
            yield from self._examples(target, knowledge)

    def least_inputs(self, target: Registered, knowledge: Knowledge) -> Iterator[Input]:
        if target.plugin and order_of(target.name) != CREATES:
            yield from self._made(target, arguments.before_anything_is_stored(target.schema), knowledge)

    def from_sample(self, target: Registered, sample: Any) -> Input | None:
        return self._given(target, sample, "sample") if isinstance(sample, dict) else None

    def around(self, target: Registered, call: Call, knowledge: Knowledge) -> Iterator[Input]:
        """With the values that a parameter's own description names."""
        properties = flattened(target.schema, target.schema).get("properties", {})
        for pointer in call.input.from_origin("schema"):
            about = flattened(properties.get(pointers.name_of(pointer)), target.schema).get("description", "")
            if isinstance(pointers.get(call.input.value, pointer), str):
                choices = filter(is_harmless, examples.choices_in(about)[: examples.MOST_EXAMPLES])
                yield from (call.input.putting(pointer, choice, "code") for choice in choices)

    def admits(self, target: Registered, given: Input) -> bool:
        return not count_errors(target.schema, given.value.get("arguments"))

    def _made(self, target: Registered, variants: list[arguments.Variant], knowledge: Knowledge) -> Iterator[Input]:
        """Arguments that we could not make valid are sent only if there are no others, and count as a guess."""
        invalid, has_valid = None, False
        for variant in variants:
            made = arguments.make(target.schema, variant, knowledge.values, target.name, target.description)
            given = Input(
                kind=self.name,
                name=target.name,
                value={"arguments": made.value},
                origins={ARGUMENTS + at: origin for at, origin in made.origins.items()},
                open_parts=tuple(ARGUMENTS + at for at in made.open_parts),
            )
            invalid, has_valid = invalid or given, has_valid or made.is_valid
            if made.is_valid:
                yield given
        if invalid and not has_valid:
            yield invalid.but(origins=dict.fromkeys([*invalid.origins, ARGUMENTS], "guess"), open_parts=(ARGUMENTS,))

    def _examples(self, target: Registered, knowledge: Knowledge) -> Iterator[Input]:
        names = flattened(target.schema, target.schema).get("properties", {}).keys()
        text = target.description + (knowledge.readme if target.name in knowledge.readme else "")
        fitting = [
            each for each in examples.objects_in(text) if each.keys() <= names and not count_errors(target.schema, each)
        ]
        for example in fitting[: examples.MOST_EXAMPLES]:
            if all(is_harmless(value) for _, value in pointers.leaves(example) if isinstance(value, str)):
                yield self._given(target, example, "code")

    def _given(self, target: Registered, given: dict[str, Any], origin: Origin) -> Input:
        origins = {at: origin for at, _ in pointers.leaves(given, ARGUMENTS) if at != ARGUMENTS}
        return Input(kind=self.name, name=target.name, value={"arguments": given}, origins=origins)
