"""Fill in an `elicitation/create` form with values that its schema allows."""

import math
from typing import Any

from harness.evidence.acp import dig, items


def approving_value(field: Any) -> Any:
    """Of a choice the first, which is the one that approves where a form asks for permission."""
    if choices := _choices(field):
        return choices[0]
    kind, default = dig(field, "type"), dig(field, "default")
    if kind == "array":
        return _choices(dig(field, "items"))[: _bound(field, "minItems", 1)]
    if kind not in ("string", "integer", "number"):
        return True
    if default is not None:
        return default
    if kind == "string":
        return "yes".ljust(_bound(field, "minLength", 0), "s")[: _bound(field, "maxLength", 1000)]
    return _bound(field, "minimum", min(1, _bound(field, "maximum", 1)))


def _choices(field: Any) -> list[Any]:
    return items(field, "enum") or [dig(each, "const") for each in items(field, "oneOf") + items(field, "anyOf")]


def _bound(field: Any, key: str, otherwise: int) -> int:
    bound = dig(field, key)
    return math.ceil(bound) if isinstance(bound, int | float) and abs(bound) < 1e6 else otherwise
