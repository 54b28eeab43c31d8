"""One file, and the places in it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TypeVar

import pydantic
import yaml

from harness.system.documents import slips
from harness.system.documents.parsing import LARGEST_FILE, parse
from harness.system.documents.section import UnknownKey
from harness.system.errors import UsageError
from harness.system.files import read_text
from harness.system.redaction import keep_secrets_in

MOST_ERRORS = 10
LONGEST_ERROR = 1000

Place = Sequence[str | int]
M = TypeVar("M", bound=pydantic.BaseModel)


class Document:
    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            self._root, self.data = parse(read_text(path, LARGEST_FILE))
        except slips.Mistake as mistake:
            raise UsageError(f"{path}:{mistake.line + 1}: {str(mistake)[:LONGEST_ERROR]}") from None
        # In a tool's arguments and in a step, a bare `key` names an entry or a key of the keyboard.
        keep_secrets_in(self.data, but={"key"})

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
                message = f"expected `key: value` lines here. {slips.why_one_text(problem['input'])}".strip()
            elif problem["type"] == "list_type":
                message = "expected a list here, such as [a, b] or lines that start with '- '"
            elif problem["type"] == "string_type":
                message = "expected text here. Put it in quotes."
            yield str(self.error(place, message[:LONGEST_ERROR]))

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
