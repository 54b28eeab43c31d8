"""Read a JSON Schema that nobody has checked, and tell whether a value is valid by it."""

import re
from collections.abc import Mapping
from typing import Any

from harness.system import pointers

Schema = Mapping[str, Any]

DEEPEST_REFERENCE = 12
KEYWORD_TYPES: dict[str, type | tuple[type, ...]] = {
    **dict.fromkeys(("required", "enum", "oneOf", "anyOf", "allOf", "examples", "prefixItems"), list),
    **dict.fromkeys(("minItems", "maxItems", "minLength", "maxLength"), int),
    **dict.fromkeys(("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"), (int, float)),
    **dict.fromkeys(("format", "pattern", "description", "$ref"), str),
    "properties": dict,
}
TIGHTER = {
    **dict.fromkeys(("minimum", "exclusiveMinimum", "minItems", "minLength"), max),
    **dict.fromkeys(("maximum", "exclusiveMaximum", "maxItems", "maxLength"), min),
}


def well_formed(schema: Any) -> Schema:
    """Without the keywords that hold something of the wrong type."""
    pairs = schema.items() if isinstance(schema, dict) else ()
    return {key: value for key, value in pairs if isinstance(value, KEYWORD_TYPES.get(key, object))}


def flattened(schema: Any, root: Any, depth: int = 0) -> Schema:
    """With what its `$ref` and `allOf` demand among its own keywords."""
    own = dict(well_formed(schema))
    parts = [*own.pop("allOf", []), *([_referred(own.pop("$ref"), root)] if "$ref" in own else [])]
    for part in parts if depth < DEEPEST_REFERENCE else ():
        own = dict(both(own, flattened(part, root, depth + 1)))
    return own


def both(one: Schema, other: Schema) -> Schema:
    """One schema for two that hold together, as far as keywords can be joined."""
    joined = {**one, **other}
    for key in one.keys() & other.keys():
        if key in TIGHTER:
            joined[key] = TIGHTER[key](one[key], other[key])
        elif key == "required":
            joined[key] = [*one[key], *other[key]]
        elif key == "enum":
            joined[key] = [each for each in one[key] if each in other[key]]
        elif key == "properties":
            shared = {name: {"allOf": [one[key][name], other[key][name]]} for name in one[key] if name in other[key]}
            joined[key] = one[key] | other[key] | shared
    return joined


def _referred(reference: str, root: Any) -> Any:
    return pointers.get(root, reference[1:]) if reference.startswith("#") else {}


def count_errors(schema: Any, value: Any) -> int:
    """A schema that cannot be used counts as one error: nothing is known to be valid by it."""
    from jsonschema import Draft202012Validator
    from jsonschema.exceptions import UnknownType
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    # With no registry, a `$ref` would be fetched from the network.
    validator = Draft202012Validator(schema, registry=Registry(), format_checker=Draft202012Validator.FORMAT_CHECKER)
    try:
        return sum(1 for _ in validator.iter_errors(value))
    except (
        TypeError,
        AttributeError,
        ValueError,
        ArithmeticError,
        RecursionError,
        re.error,
        UnknownType,
        Unresolvable,
    ):
        return 1
