"""Read a YAML file that a user wrote into a validated model. Every mistake is reported with its file and line."""

import difflib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, TypeVar

import pydantic
import yaml

from harness.system.errors import UsageError

LARGEST_FILE = 4 << 20
DEEPEST_NESTING = 50
# Counted with aliases written out, which a small file can make endless.
MOST_VALUES = 500_000
MOST_ERRORS = 10
# What an input method or a web page leaves at the start of a line, and the eye misses.
SLIPS = {
    r" *\t": "a tab. Indent with spaces.",
    r"[ -]*([\w./-]+:)?[\xa0\u3000]": "a no-break or full-width space. Type a plain space.",
    r"[ -]*[A-Za-z_][A-Za-z0-9_-]*：": "a full-width colon. Type ':' and a space.",
    r"```": "a Markdown fence. Remove it.",
}

Place = Sequence[str | int]
M = TypeVar("M", bound=pydantic.BaseModel)


class Section(pydantic.BaseModel):
    """The base of every mapping in such a file. Docstrings under its fields become the JSON Schema's descriptions."""

    model_config = pydantic.ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, coerce_numbers_to_str=True, defer_build=True
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _known_keys(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        for key in data:
            if key not in fields:
                raise UnknownKey(key, list(fields))
        # A key with nothing after it, as when its entries are commented out, counts as absent.
        return {key: value for key, value in data.items() if value is not None or fields[key].annotation is Any}


def _stay_inside(name: str) -> str:
    path = PureWindowsPath(name)  # Takes both kinds of slash.
    if path.anchor or ".." in path.parts or not path.parts:
        raise ValueError(f"{name!r} must be a relative path without '..'")
    return path.as_posix()


RelativePath = Annotated[str, pydantic.AfterValidator(_stay_inside)]


class UnknownKey(ValueError):
    def __init__(self, key: object, valid: Sequence[str]) -> None:
        super().__init__(f"unknown key {key!r}. {suggest(str(key), valid)}")
        self.key = key


def suggest(word: str, valid: Sequence[str]) -> str:
    by_folded = {name.casefold(): name for name in valid}
    nearest = difflib.get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.5)
    return f"Did you mean {by_folded[nearest[0]]!r}?" if nearest else f"Use one of: {', '.join(valid)}."


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads values as JavaScript's YAML does: `on`, `no`, dates and times are text."""


class _Spelled(float):
    """Where text is wanted, 1.10 must not become "1.1"."""

    source = ""

    def __str__(self) -> str:
        return self.source


def _number(loader: Any, node: yaml.ScalarNode) -> object:
    """YAML 1.1 would read 0123 as 83 and 12:30 as 750."""
    if re.match(r"[-+]?0\d|.*:", node.value):
        return node.value
    if node.tag.endswith(":int"):
        return loader.construct_yaml_int(node)
    number = _Spelled(plain := loader.construct_yaml_float(node))
    number.source = node.value
    return plain if str(plain) == node.value else number


_Loader.add_constructor("tag:yaml.org,2002:int", _number)
_Loader.add_constructor("tag:yaml.org,2002:float", _number)
_Loader.add_constructor("tag:yaml.org,2002:timestamp", _Loader.construct_scalar)
_Loader.add_constructor(
    "tag:yaml.org,2002:bool", lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value)
)


def _hint(source: bytes, line: int) -> str:
    """The parser often notices a slip only on the next line."""
    for number, text in list(enumerate(source.decode("utf-8", "replace").split("\n"), 1))[max(line - 2, 0) : line]:
        if slip := _slip(text):
            return f"Line {number} has {slip}"
    return "Indent with spaces, and put Windows paths and texts with special characters in single quotes."


def _misread(value: object) -> str:
    """Why lines that look like a mapping were read as one text."""
    if not isinstance(value, str):
        return ""
    if slip := _slip(value):
        return f"This has {slip}"
    return "Put a space after the colon." if re.match(r"[\w-]+:\S", value) else ""


def _slip(text: str) -> str:
    return next((slip for pattern, slip in SLIPS.items() if re.match(pattern, text)), "")


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with path.open("rb") as file:
                source = file.read(LARGEST_FILE + 1)
            if len(source) > LARGEST_FILE:
                raise UsageError(f"{path}: larger than the limit of {LARGEST_FILE >> 20} MB. Split it.")
            self._check_nesting(source)
            loader = _Loader(source)
            self._root: yaml.Node | None = loader.get_single_node()
            self._check_nodes()
            self.data: Any = loader.construct_document(self._root) if self._root else None
        except OSError as error:
            raise UsageError(f"{path}: cannot read it: {error.strerror}.") from None
        except yaml.MarkedYAMLError as error:
            line = error.problem_mark.line + 1 if error.problem_mark else 1
            raise UsageError(f"{path}:{line}: not valid YAML: {error.problem}. {_hint(source, line)}") from None
        except yaml.reader.ReaderError as error:
            line = source[: error.position].count(b"\n") + 1
            raise UsageError(f"{path}:{line}: not UTF-8 text ({error.reason}). Save it as UTF-8.") from None
        except ValueError as error:
            raise UsageError(f"{path}: a value cannot be read: {error}. Put it in quotes.") from None

    def validate(self, model: type[M]) -> M:
        try:
            return model.model_validate({} if self.data is None else self.data, context={"folder": self.path.parent})
        except pydantic.ValidationError as error:
            problems = list(dict.fromkeys(self._explain(error)))
            raise UsageError("\n".join(problems[:MOST_ERRORS])) from None

    def line(self, place: Place) -> int:
        return self._walk(place)[0]

    def error(self, place: Place, message: str) -> UsageError:
        """An error about the value at a path of keys and indexes."""
        line, found = self._walk(place)
        return UsageError(f"{self.path}:{line}: " + (f"{'.'.join(map(str, found))}: " if found else "") + message)

    def _explain(self, error: pydantic.ValidationError) -> Iterator[str]:
        for problem in error.errors():
            place, message = problem["loc"], problem["msg"].removeprefix("Value error, ")
            if isinstance(cause := problem.get("ctx", {}).get("error"), UnknownKey):
                place = (*place, str(cause.key))
            elif problem["type"] == "missing":
                message = f"add the key {place[-1]!r}"
            elif problem["type"] in ("model_type", "dict_type"):
                message = f"expected `key: value` lines here. {_misread(problem['input'])}".strip()
            elif problem["type"] == "list_type":
                message = "expected a list here, such as [a, b] or lines that start with '- '"
            elif problem["type"] == "string_type":
                message = "expected text here. Put it in quotes."
            yield str(self.error(place, message))

    def _walk(self, place: Place) -> tuple[int, list[str | int]]:
        """Parts that are not in the file are passed over: pydantic also names the branches of a union."""
        node, line, found = self._root, 0, []
        for part in place:
            if isinstance(node, yaml.MappingNode) and (pairs := [p for p in node.value if p[0].value == str(part)]):
                line, node = pairs[-1][0].start_mark.line, pairs[-1][1]
            elif isinstance(node, yaml.SequenceNode) and isinstance(part, int) and part < len(node.value):
                line, node = node.value[part].start_mark.line, node.value[part]
            else:
                continue
            found.append(part)
        return line + 1, found

    def _check_nesting(self, source: bytes) -> None:
        """Done on events, because building deep nodes overflows the stack."""
        depth = 0
        for event in yaml.parse(source, _Loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if depth > DEEPEST_NESTING:
                raise self._too_deep(event.start_mark.line if event.start_mark else 0)

    def _check_nodes(self) -> None:
        waiting, count = [(self._root, 0)] if self._root else [], 0
        while waiting:
            node, depth = waiting.pop()
            if (count := count + 1) > MOST_VALUES:
                raise UsageError(f"{self.path}: more than the limit of {MOST_VALUES:,} values. Use fewer aliases.")
            if depth > DEEPEST_NESTING:
                raise self._too_deep(node.start_mark.line)
            if isinstance(node, yaml.MappingNode):
                self._check_keys(node)
                waiting += [(value, depth + 1) for _, value in node.value]
            elif isinstance(node, yaml.SequenceNode):
                waiting += [(item, depth + 1) for item in node.value]

    def _check_keys(self, mapping: yaml.MappingNode) -> None:
        seen = set()
        for key, _ in mapping.value:
            where = f"{self.path}:{key.start_mark.line + 1}"
            if not isinstance(key, yaml.ScalarNode):
                raise UsageError(f"{where}: a key must be text. Put a value that holds {{ or [ in quotes.")
            if not key.style and (slip := _slip(key.value)):
                raise UsageError(f"{where}: the key {key.value!r} has {slip}")
            if key.value in seen:
                raise UsageError(f"{where}: the key {key.value!r} stands twice. Keep one.")
            seen.add(key.value)

    def _too_deep(self, line: int) -> UsageError:
        return UsageError(f"{self.path}:{line + 1}: nested deeper than the limit of {DEEPEST_NESTING} levels.")
