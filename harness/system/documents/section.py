"""The models that a file's mappings are read into."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath
from typing import Annotated, Any, get_args, get_origin

import pydantic
from pydantic.fields import FieldInfo

from harness.system.spelling import nearest, suggest

LONGEST_NAME = 255
# What YAML makes of a backslash and the first letter of a file's name, as in "docs\notes" or "docs\Logs".
ESCAPED = re.compile(r"[\x00-\x1f\x7f-\xa0\u2028\u2029]")


class Section(pydantic.BaseModel):
    """The base of every mapping in such a file. Docstrings under its fields become the JSON Schema's descriptions."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        for key in data:
            if key not in fields:
                raise UnknownKey(key, list(fields), _where_it_belongs(key, fields))
        # A key with nothing after it, as when its entries are commented out, counts as absent.
        return {key: value for key, value in data.items() if value is not None or fields[key].annotation is Any}


def _where_it_belongs(key: object, fields: Mapping[str, FieldInfo]) -> str:
    """The hint for a key that stands one level too high."""
    homes = [name for name, field in fields.items() if _has_key(field.annotation, key)]
    return f"It belongs under `{homes[0]}`." if len(homes) == 1 and nearest(str(key), fields) is None else ""


def _has_key(kind: Any, key: object) -> bool:
    if isinstance(kind, type) and issubclass(kind, Section):
        return key in kind.model_fields
    # In a list or a mapping it would stand deeper still.
    return get_origin(kind) not in (list, dict) and any(_has_key(inner, key) for inner in get_args(kind))


def _stay_inside(name: str) -> str:
    path = PureWindowsPath(name)  # Takes both kinds of slash.
    if path.anchor or ".." in path.parts or not path.parts:
        raise ValueError(f"{name!r} must be a relative path without '..'")
    if ESCAPED.search(name):
        cause = "in double quotes, a backslash starts an escape"
        raise ValueError(
            f"no file can have the name {name!r}: {cause}. Put a path in single quotes, or write it with /."
        )
    if any(len(part.encode()) > LONGEST_NAME for part in path.parts):
        raise ValueError(f"no file can have this name: it has more than {LONGEST_NAME} bytes")
    return path.as_posix()


RelativePath = Annotated[str, pydantic.AfterValidator(_stay_inside)]


class UnknownKey(ValueError):
    def __init__(self, key: object, valid: Sequence[str], hint: str = "") -> None:
        super().__init__(f"unknown key {key!r}. {hint or suggest(str(key), valid)}")
        self.key = key
