"""JSON values as JavaScript treats them, and lenient access to rows that may be damaged."""

import json
import re
from collections.abc import Hashable
from typing import Any

import msgspec

Row = dict[str, Any]

_ESCAPE = re.compile(rb"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][0-9a-f]{2})", re.IGNORECASE)
_canonical = msgspec.json.Encoder(order="sorted").encode


def number(text: str) -> int | float:
    """JavaScript has one kind of number, so 1.0 is the whole number 1. The host does not take -0.0 for one."""
    value = float(text)
    return int(value) if value.is_integer() and (value or text[0] != "-") else value


_decode = msgspec.json.Decoder(float_hook=number).decode


def decode(line: bytes) -> Any:
    """Parse one line. Raises ValueError where JavaScript would throw."""
    try:
        return _decode(line)
    except ValueError:
        _decode(well_formed(line))
        return json.loads(line.decode(errors="replace"), parse_float=number)


def well_formed(line: bytes) -> bytes:
    """Spell out lone surrogates and replace broken UTF-8. The host takes both; strict parsers and terminals do not."""
    mended = line.decode(errors="replace").encode()
    return _ESCAPE.sub(lambda escape: rb"\ufffd" + escape[0][2:].lower() if escape[1] else escape[0], mended)


def identity(value: Any) -> Hashable:
    """A key that compares as JavaScript's === does: true is not 1, and no two objects are the same."""
    kind = type(value)
    return object() if kind is dict or kind is list else (kind, value)


def fingerprint(value: Any) -> int:
    """Stands in for a value that must later be compared in depth, so that it need not be kept."""
    return hash(_canonical(value))


def as_object(value: Any) -> Row:
    return value if type(value) is dict else {}


def as_list(value: Any) -> list[Any]:
    return value if type(value) is list else []


def as_text(value: Any) -> str:
    return value if type(value) is str else ""


def text_of(content: Any) -> str:
    """Join the text blocks of a message's content."""
    texts = []
    for block in as_list(content):
        if type(block) is dict and block.get("type") == "text" and type(text := block.get("text")) is str:
            texts.append(text)
    return "\n".join(texts)
