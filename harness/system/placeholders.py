"""Fill in `${name}` throughout a piece of config."""

import re
from collections.abc import Mapping
from typing import Any

_PLACEHOLDER = re.compile(r"\$\{([\w.]+)\}")


def fill(value: Any, known: Mapping[str, Any]) -> Any:
    """A text that is exactly one placeholder takes its value's type. Unknown names stay: JavaScript has them too."""
    if isinstance(value, Mapping):
        return {key: fill(item, known) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [fill(item, known) for item in value]
    if not isinstance(value, str):
        return value
    if whole := _PLACEHOLDER.fullmatch(value):
        return known.get(whole[1], value)
    return _PLACEHOLDER.sub(lambda match: str(known.get(match[1], match[0])), value)
