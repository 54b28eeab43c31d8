"""Valid arguments from a JSON Schema."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from harness.drivers.exercise.values import CREATES, DESTROYS, USES, Style, Values, is_harmless, order_of

Schema = Mapping[str, Any]
DEEPEST = 6
MOST_CHOICES = 16
OLDEST, MOST_USES = 7, 2
# A format says more than the parameter's name does.
FORMAT_NAMES = {"uri": "url", "url": "url", "email": "email", "date": "date", "date-time": "time", "uuid": "id"}
KEYWORD_TYPES: dict[str, type] = {
    **dict.fromkeys(("required", "enum", "oneOf", "anyOf", "examples"), list),
    **dict.fromkeys(("minItems", "maxItems", "minLength", "maxLength"), int),
    "properties": dict,
    "format": str,
}


@dataclass(frozen=True)
class Variant:
    """`choices` maps the path of an enum, a boolean or a union to the index of what it takes in this call.

    With an `age`, its ids are not the newest but older ones.
    """

    style: Style
    choices: Mapping[tuple[str, ...], int] = field(default_factory=dict)
    age: int = 0


@dataclass
class Arguments:
    """`free` are the values that no schema dictated. If `guessed`, the schema left the shape of one of them open."""

    value: Any = None
    free: list[object] = field(default_factory=list)
    guessed: bool = False


def variants(schema: Schema, user: str = "") -> list[Variant]:
    """Everything filled, other kinds of text, each choice, and the least that is valid. What deletes comes last."""
    found = list(_choices(schema, ()))
    chosen = [
        (order_of(str(label)), Variant(style, {path: index}))
        for path, labels in found
        for index, label in enumerate(labels)
        # The first choice is that of every other variant. One that names an action changes what the rest means.
        for style in (("full", "least", "unknown") if _is_action(path, schema) else ("full",))
        if index or _is_action(path, schema)
    ][: MOST_CHOICES * 2]
    chosen.sort(key=lambda pair: pair[0])
    creating = {
        path: min(range(len(labels)), key=lambda index: order_of(str(labels[index])))
        for path, labels in found
        if _is_action(path, schema)
    }
    styles: tuple[Style, ...] = ("full", "tricky", "least", "chinese", "empty", "unknown")
    # What was stored with little, or with odd text, may be what another tool trips on.
    uses = [] if order_of(user) == DESTROYS else _uses(schema)
    older = [Variant("full", choices, age) for choices in uses for age in range(1, OLDEST + 1)]
    first = [*(Variant(style, creating) for style in styles), *(each for order, each in chosen if order != DESTROYS)]
    return [*first, *older, *(each for order, each in chosen if order == DESTROYS)]


def _uses(schema: Schema) -> list[dict[tuple[str, ...], int]]:
    """The choices with which a call neither makes nor removes anything."""
    if not (actions := _actions(schema)):
        return [{}]
    path, labels = actions[0]
    return [{path: index} for index, label in enumerate(labels) if order_of(str(label)) == USES][:MOST_USES]


def _actions(schema: Schema) -> list[tuple[tuple[str, ...], list[Any]]]:
    return [(path, labels) for path, labels in _choices(schema, ()) if _is_action(path, schema)]


def once(schema: Schema, style: Style) -> list[Variant]:
    """One call or, for a tool that does several things, one for each that it may do again."""
    left_out = CREATES if style == "least" else DESTROYS
    return [
        Variant(style, {path: index})
        for path, labels in _actions(schema)[:1]
        for index, label in enumerate(labels)
        if order_of(str(label)) != left_out
    ] or [Variant(style)]


def again(schema: Schema) -> list[Variant]:
    """Store one thing with everything filled and one with the least, or use the newest two and one from before."""
    full = once(schema, "full")
    return [*full, *(replace(each, style="least", age=1) for each in full), *(replace(each, age=2) for each in full)]


def destroys(name: str, arguments: Any) -> bool:
    actions = [value for value in arguments.values() if isinstance(value, str)] if isinstance(arguments, dict) else []
    return any(order_of(word) == DESTROYS for word in [name, *(action for action in actions if action.isidentifier())])


def make(schema: Schema, variant: Variant, values: Values, user: str) -> Arguments:
    """`user` is the name of the tool or method."""
    maker = _Maker(schema, variant, values, user)
    maker.made.value = maker.value(schema, ())
    return maker.made if isinstance(maker.made.value, dict) else Arguments({}, guessed=True)


def _well_formed(schema: Any) -> Schema:
    """The host does not check a schema, so a keyword may hold anything."""
    pairs = schema.items() if isinstance(schema, dict) else ()
    return {key: value for key, value in pairs if isinstance(value, KEYWORD_TYPES.get(key, object))}


def _is_action(path: tuple[str, ...], schema: Schema) -> bool:
    is_required = len(path) == 1 and path[0] in _well_formed(schema).get("required", ())
    return is_required and "enum" in _well_formed(_well_formed(schema).get("properties", {}).get(path[0]))


def _options(schema: Schema) -> list[Any]:
    if schema.get("type") == "boolean" and "const" not in schema:
        return [True, False]
    return list(schema.get("enum") or schema.get("oneOf") or schema.get("anyOf") or [])


def _choices(schema: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    if not (schema := _well_formed(schema)) or len(path) > DEEPEST:
        return
    if options := _options(schema):
        yield path, ["" if isinstance(option, dict) else option for option in options[:MOST_CHOICES]]
    for name, inner in schema.get("properties", {}).items():
        yield from _choices(inner, (*path, name))
    yield from _choices(schema.get("items"), path)


class _Maker:
    def __init__(self, root: Schema, variant: Variant, values: Values, user: str) -> None:
        self.made = Arguments()
        self._root, self._variant, self._values, self._user = root, variant, values, user
        self._depth = 0

    def value(self, schema: Any, path: tuple[str, ...], about: str = "") -> Any:
        schema = self._resolved(_well_formed(schema))
        if self._depth > 2 * DEEPEST:
            self.made.guessed = True
            return None
        self._depth += 1
        try:
            return self._value(schema, path, str(schema.get("description") or about))
        finally:
            self._depth -= 1

    def _resolved(self, schema: Schema) -> Schema:
        if not str(schema.get("$ref")).startswith("#"):
            return schema
        target: Any = self._root
        for key in schema["$ref"].split("/")[1:]:
            target = target.get(key) if isinstance(target, dict) else None
        return _well_formed(target)

    def _value(self, schema: Schema, path: tuple[str, ...], about: str) -> Any:
        if "const" in schema:
            return schema["const"]
        if options := _options(schema):
            option = options[self._variant.choices.get(path, 0) % len(options)]
            return option if "enum" in schema or isinstance(option, bool) else self.value(option, (*path, ""), about)
        name = next((name for name in reversed(path) if name), "")
        kind = schema.get("type") or ("object" if "properties" in schema else None)
        match kind[0] if isinstance(kind, list) and kind else kind:
            case "object":
                return self._object(schema, path)
            case "array":
                return self._array(schema, path, about)
            case "integer" | "number":
                return self._free(self._number(schema, name))
            case "boolean":
                return True
            case "null":
                return None
            case other:
                self.made.guessed |= other != "string" or "JSON" in about or "pattern" in schema
                return self._free(self._text(schema, name, about))

    def _free(self, value: object) -> object:
        self.made.free.append(value)
        return value

    def _object(self, schema: Schema, path: tuple[str, ...]) -> dict[str, Any]:
        if not (properties := schema.get("properties")):
            self.made.guessed |= bool(path) and schema.get("additionalProperties") is not False
            return {}
        is_least = self._variant.style == "least" or len(path) >= DEEPEST
        names = [name for name in properties if not is_least or name in schema.get("required", ())]
        return {name: self.value(properties[name], (*path, name)) for name in names}

    def _array(self, schema: Schema, path: tuple[str, ...], about: str) -> list[Any]:
        wanted = {"empty": 0, "full": 1 if schema.get("uniqueItems") else 2}.get(self._variant.style, 1)
        count = min(max(wanted * (len(path) < DEEPEST), schema.get("minItems", 0)), schema.get("maxItems", 100), 100)
        variant, items = self._variant, []
        for number in range(count):
            # Twins are often refused.
            self._variant = replace(variant, style="chinese") if number % 2 else variant
            items.append(self.value(schema.get("items"), path, about))
        self._variant = variant
        return items

    def _number(self, schema: Schema, name: str) -> float:
        number: float = self._values.number(name, self._variant.style, self._user, self._variant.age)
        limits = {key: value for key, value in schema.items() if type(value) in (int, float)}
        lowest = max(limits.get("minimum", -math.inf), limits.get("exclusiveMinimum", -math.inf) + 1)
        highest = min(limits.get("maximum", math.inf), limits.get("exclusiveMaximum", math.inf) - 1)
        return (lowest + highest) / 2 if lowest > highest else min(max(number, lowest), highest)

    def _text(self, schema: Schema, name: str, about: str) -> str:
        style = self._variant.style
        samples = [*schema.get("examples", ()), schema.get("default")]
        if style == "full" and (sample := next(filter(is_harmless, samples), None)):
            return str(sample)
        if re.search(r"\bJSON[ -](string|text|encoded|object|array)|JSON ?(字符串|数组|对象)", about):
            return json.dumps([] if re.search("array|数组", about) else {})
        name = FORMAT_NAMES.get(schema.get("format", ""), name)
        text = self._values.text(name, style, about, self._user, self._variant.age)
        return text.ljust(min(schema.get("minLength", 0), 1000), "x")[: schema.get("maxLength")]
