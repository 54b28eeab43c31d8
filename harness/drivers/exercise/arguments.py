"""Valid arguments from a JSON Schema."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from harness.drivers.exercise.names import words_of
from harness.drivers.exercise.order import CREATES, DESTROYS, USES, order_of
from harness.drivers.exercise.patterns import text_matching
from harness.drivers.exercise.schemas import Schema, both, count_errors, flattened
from harness.drivers.exercise.values import Style, Values, is_harmless
from harness.evidence.calls import Origin
from harness.system import pointers

DEEPEST = 6
MOST_CHOICES = 16
MOST_VALUES = 500
OLDEST, MOST_USES = 7, 2
STYLES: tuple[Style, ...] = ("full", "tricky", "least", "chinese", "empty", "unknown")
# A format says more than the parameter's name does.
FORMAT_NAMES = {"uri": "url", "url": "url", "email": "email", "date": "date", "date-time": "time", "hostname": "host"}
FORMAT_TEXTS = {"ipv4": "127.0.0.1", "ipv6": "::1", "time": "09:30:00Z", "duration": "P1D", "regex": "lighthouse"}
UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
SAYS_JSON = re.compile(r"\bJSON[ -](string|text|encoded|object|array)|JSON ?(字符串|数组|对象)")
SAYS_DEFAULT = re.compile(r"(?:default|默认)\D{0,8}(\d{1,9})\b", re.IGNORECASE)

Path = tuple[str, ...]


@dataclass(frozen=True)
class Variant:
    """`choices` maps the path of an enum, a boolean or a union to the index of what it takes in this call.

    With an `age`, its ids are not the newest but older ones.
    """

    style: Style
    choices: Mapping[Path, int] = field(default_factory=dict)
    age: int = 0


@dataclass
class Arguments:
    """`origins` and `open_parts` go by pointer, as those of an input do."""

    value: Any = None
    origins: dict[str, Origin] = field(default_factory=dict)
    open_parts: list[str] = field(default_factory=list)
    is_valid: bool = True


def variants(schema: Any, user: str = "") -> list[Variant]:
    """Everything filled, other kinds of text, each choice, and the least that is valid. What deletes comes last."""
    actions = dict(_actions(schema))
    chosen = [
        (order_of(str(label)), Variant(style, {path: index}))
        for path, labels in _choices(schema, schema, ())
        for index, label in enumerate(labels)
        # The first choice is that of every other variant. One that names an action changes what the rest means.
        for style in (("full", "least", "unknown") if path in actions else ("full",))
        if index or path in actions
    ][: MOST_CHOICES * 3]
    chosen.sort(key=lambda pair: pair[0])
    creating = {
        path: min(range(len(labels)), key=lambda index: order_of(str(labels[index])))
        for path, labels in actions.items()
    }
    # What was stored with little, or with odd text, may be what another tool trips on.
    uses = [] if order_of(user) == DESTROYS else _uses(schema)
    older = [Variant("full", choices, age) for choices in uses for age in range(1, OLDEST + 1)]
    first = [*(Variant(style, creating) for style in STYLES), *(each for order, each in chosen if order != DESTROYS)]
    return [*first, *older, *(each for order, each in chosen if order == DESTROYS)]


def before_anything_is_stored(schema: Any) -> list[Variant]:
    """The least that is valid, for each thing that a tool does but for making something."""
    return [
        Variant("least", {path: index})
        for path, labels in _actions(schema)[:1]
        for index, label in enumerate(labels)
        if order_of(str(label)) != CREATES
    ] or [Variant("least")]


def make(schema: Any, variant: Variant, values: Values, user: str, about: str = "") -> Arguments:
    """`user` is the name of the tool or method, and `about` its description."""
    maker = _Maker(schema, variant, values, user, about)
    value = maker.value(schema, (), "")
    value = value if isinstance(value, dict) else {}
    errors = count_errors(schema, value)
    # Parameters may exclude each other.
    for name in reversed(list(value)) if errors else ():
        if (
            errors
            and (fewer := count_errors(schema, less := pointers.without(value, pointers.child("", name)))) < errors
        ):
            value, errors = less, fewer
    origins = {at: origin for at, origin in maker.origins.items() if pointers.get(value, at) is not None}
    open_parts = [at for at in maker.open_parts if pointers.get(value, at) is not None]
    return Arguments(value, origins, open_parts, is_valid=not errors)


def _uses(schema: Any) -> list[dict[Path, int]]:
    """The choices with which a call neither makes nor removes anything."""
    if not (actions := _actions(schema)):
        return [{}]
    path, labels = actions[0]
    return [{path: index} for index, label in enumerate(labels) if order_of(str(label)) == USES][:MOST_USES]


def _actions(schema: Any) -> list[tuple[Path, list[Any]]]:
    """The required enums at the top, which say what a tool that does several things is to do."""
    top = flattened(schema, schema)
    required = {
        name: flattened(each, schema)
        for name, each in top.get("properties", {}).items()
        if name in top.get("required", ())
    }
    return [((name,), each["enum"][:MOST_CHOICES]) for name, each in required.items() if each.get("enum")]


def _branches(schema: Schema) -> list[Any]:
    if isinstance(schema.get("if"), dict) and not (schema.get("oneOf") or schema.get("anyOf")):
        return [{"allOf": [schema["if"], schema.get("then", {})]}, schema.get("else", {})]
    return list(schema.get("oneOf") or schema.get("anyOf") or [])


def _constants(schema: Schema) -> list[Any]:
    return list(schema.get("enum") or ([True, False] if schema.get("type") == "boolean" else []))


def _choices(schema: Any, root: Any, path: Path) -> Iterator[tuple[Path, list[Any]]]:
    """A union's choice has an empty name at the end of its path, as a branch may have a choice of its own."""
    queue, seen = [(flattened(schema, root), path)], 0
    for inner, place in queue:
        if (seen := seen + 1) > MOST_VALUES or len(place) > DEEPEST:
            continue
        if "const" not in inner and (constants := _constants(inner)):
            yield place, constants[:MOST_CHOICES]
        if branches := _branches(inner):
            yield (*place, ""), [""] * min(len(branches), MOST_CHOICES)
        queue += [(flattened(each, root), (*place, name)) for name, each in inner.get("properties", {}).items()]
        queue += [(flattened(inner["items"], root), place)] if "items" in inner else []


class _Maker:
    def __init__(self, root: Any, variant: Variant, values: Values, user: str, about: str) -> None:
        self.origins: dict[str, Origin] = {}
        self.open_parts: list[str] = []
        self._root, self._variant, self._values, self._user, self._about = root, variant, values, user, about
        self._made = 0

    def value(self, given: Any, path: Path, pointer: str, about: str = "", nth: int = 0) -> Any:
        """`nth` is the place in a list, whose items are to differ."""
        self._made += 1
        if self._made > MOST_VALUES or pointer.count("/") > 2 * DEEPEST:
            return None
        schema = self._one_branch(flattened(given, self._root), path)
        about = schema.get("description") or about
        if "const" in schema:
            return schema["const"]
        if constants := _constants(schema):
            return constants[(self._variant.choices.get(path, 0) + nth) % len(constants)]
        kind = schema.get("type") or ("object" if "properties" in schema else None)
        match next((each for each in kind if each != "null"), "null") if isinstance(kind, list) else kind:
            case "object":
                return self._object(schema, path, pointer)
            case "array":
                return self._array(schema, path, pointer, about)
            case "integer" | "number" as numeric:
                self.origins[pointer] = "schema"
                wanted = self._values.number(
                    path[-1] if path else "", self._variant.style, self._user, self._variant.age
                )
                # A made-up cap on size or time would refuse what the other arguments bring.
                is_cap = bool(path) and words_of(path[-1]).startswith(("max", "limit"))
                usual = SAYS_DEFAULT.search(f"{about} default {schema.get('default')}")
                wanted = int(usual[1]) if usual and self._variant.style == "full" and is_cap else wanted
                return _number_within(schema, wanted + nth, is_whole=numeric == "integer")
            case "boolean":
                return True
            case "null":
                return None
            case other:
                self.origins[pointer] = "schema" if other == "string" and "JSON" not in about else "guess"
                return self._text(schema, path[-1] if path else "", about, nth)

    def _one_branch(self, schema: Schema, path: Path) -> Schema:
        for _ in range(DEEPEST):
            if not (branches := _branches(schema)):
                break
            own = {
                key: value for key, value in schema.items() if key != next(filter(schema.get, ("oneOf", "anyOf")), "if")
            }
            chosen = branches[self._variant.choices.get((*path, ""), 0) % len(branches)]
            schema = both(own, flattened(chosen, self._root))
        return schema

    def _object(self, schema: Schema, path: Path, pointer: str) -> dict[str, Any]:
        required = [name for name in schema.get("required", ()) if isinstance(name, str)]
        properties = {name: schema.get("additionalProperties") for name in required} | schema.get("properties", {})
        if not properties and pointer and schema.get("additionalProperties") is not False:
            self.origins[pointer] = "guess"
            self.open_parts.append(pointer)
        is_least = self._variant.style == "least" or len(path) >= DEEPEST
        names = [name for name in properties if name in required or not is_least]
        return {name: self.value(properties[name], (*path, name), pointers.child(pointer, name)) for name in names}

    def _array(self, schema: Schema, path: Path, pointer: str, about: str) -> list[Any]:
        first, variant, items = schema.get("prefixItems", []), self._variant, list[Any]()
        wanted = len(first) or {"empty": 0, "full": 2}.get(variant.style, 1) * (len(path) < DEEPEST)
        for nth in range(min(max(wanted, schema.get("minItems", 0)), schema.get("maxItems", 100), 100)):
            # Twins are often refused.
            self._variant = replace(variant, style="chinese") if nth % 2 else variant
            inner = first[nth] if nth < len(first) else schema.get("items")
            item = self.value(inner, path, pointers.child(pointer, len(items)), about, nth)
            items += [item] * (item not in items or not schema.get("uniqueItems"))
        self._variant = variant
        return items

    def _text(self, schema: Schema, name: str, about: str, nth: int) -> str:
        style, form = self._variant.style, schema.get("format", "")
        samples = [*schema.get("examples", ()), schema.get("default")]
        if style == "full" and not nth and (sample := next(filter(is_harmless, samples), None)):
            return str(sample)
        if SAYS_JSON.search(about):
            return json.dumps([] if re.search("array|数组", about) else {})
        name = "id" if form == "uuid" and not name.lower().endswith("id") else FORMAT_NAMES.get(form, name)
        text = FORMAT_TEXTS.get(form) or self._values.text(
            name, style, about, self._user, self._variant.age, self._about
        )
        if form == "uuid" and not UUID.fullmatch(text):
            text = f"00000000-0000-4000-8000-{nth:012}"
        if "pattern" in schema and count_errors({"pattern": schema["pattern"]}, text):
            return text_matching(schema["pattern"]) or text
        text = f"{nth}{text}" if nth > 1 and not form else text
        return text.ljust(min(schema.get("minLength", 0), 1000), "x")[: schema.get("maxLength")]


def _number_within(schema: Schema, wanted: float, *, is_whole: bool) -> float:
    low = max(schema.get("minimum", -math.inf), schema.get("exclusiveMinimum", -math.inf))
    high = min(schema.get("maximum", math.inf), schema.get("exclusiveMaximum", math.inf))
    step, near = schema.get("multipleOf") or 1, min(max(wanted, low), high)
    if not math.isfinite(near / step):
        return wanted
    multiples = [(round(near / step) + shift) * step for shift in (0, 1, -1, 2, -2)]
    bounds = {key: value for key, value in schema.items() if key.lower().endswith(("minimum", "maximum", "multipleof"))}
    fitting = (
        each for each in [*multiples, near, (low + high) / 2] if math.isfinite(each) and not count_errors(bounds, each)
    )
    number: float = next((each for each in fitting if not is_whole or each == int(each)), near)
    return int(number) if number == int(number) else number
