"""JSON values as JavaScript writes them, and lenient access to rows that may be damaged."""

import json
from typing import Any

import msgspec

Row = dict[str, Any]

_fast_decode = msgspec.json.Decoder().decode


def decode(line: bytes) -> Any:
    """Parse one line. Raises ValueError where JavaScript would throw."""
    try:
        return _fast_decode(line)
    except ValueError:
        # JavaScript also takes lone surrogates, numbers out of range and broken UTF-8.
        return json.loads(line.decode(errors="replace"), parse_constant=_refuse_constant)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


def as_object(value: Any) -> Row:
    return value if type(value) is dict else {}


def as_list(value: Any) -> list[Any]:
    return value if type(value) is list else []


def as_text(value: Any) -> str:
    return value if type(value) is str else ""


def text_of(content: Any) -> str:
    """Join the text blocks of a message's content."""
    blocks = map(as_object, as_list(content))
    return "\n".join(as_text(block.get("text")) for block in blocks if block.get("type") == "text")
