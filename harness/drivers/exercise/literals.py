"""What a plugin's own code compares its input with, from its syntax tree."""

import functools
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node, Parser, Query, QueryCursor

from harness.drivers.exercise.shapes import Shape, fields_of_items, shapes_in
from harness.drivers.packages.syntax import LANGUAGE
from harness.evidence.calls import FunctionRun

CODE_SUFFIXES = (".js", ".mjs", ".cjs")
# V8 counts places in UTF-16 units.
ENCODING, UNIT = "utf-16-le", 2
LONGEST_LITERAL = 120
# Beyond this, a function is a bundle's wrapper, and its literals are those of everything.
LONGEST_FUNCTION = 60_000
# Beyond this, most of a file is the libraries that were built into it.
LONGEST_FILE = 500_000
COMPARISONS = Query(
    LANGUAGE,
    """(binary_expression left: (_) @one operator: ["===" "==" "!==" "!=" "<" "<=" ">" ">="] right: (_) @other)
    (switch_statement value: (_) @one body: (switch_body (switch_case value: (_) @other)))""",
)
CONSTANTS = Query(
    LANGUAGE, "(variable_declarator name: (identifier) @name value: [(string) (template_string) (number)] @value)"
)
TEXTS = Query(LANGUAGE, "[(string) (template_string)] @text")
FRAGMENTS = Query(LANGUAGE, "(string_fragment) @text")
PATH = re.compile(r"(?:(GET|POST|PUT|PATCH|DELETE) )?(/[\w./:-]*[\w/])(?:\?.*)?")


class Compared(NamedTuple):
    """`subject` is the name of what the value is compared with, such as `mode` in `args.mode === 'fast'`."""

    subject: str
    value: str | int


class Literals:
    """`sources` maps a package's files to their text. A file is parsed when it is first asked about."""

    def __init__(self, sources: Mapping[str, str]) -> None:
        self._sources = {name: text for name, text in sources.items() if name.endswith(CODE_SUFFIXES)}
        self._files: dict[str, _File] = {}

    def compared_in(self, function: FunctionRun) -> list[Compared]:
        if function.file not in self._sources or function.end - function.start > LONGEST_FUNCTION:
            return []
        return self._file(function.file).compared(function.start, function.end)

    def words_in(self, file: str) -> list[str]:
        """The texts of a file that are single words, for code that looks its input up where we cannot follow."""
        texts = self._file(file).fragments if file in self._sources else []
        return [text for text in texts if re.fullmatch(r"[a-z][a-z-]{1,20}", text)]

    def paths(self, prefix: str) -> list[str]:
        """The paths that the code names, the page's too, in the files that know this prefix. Most are its tails."""
        files = [self._file(name) for name, text in self._sources.items() if prefix in text]
        return list(
            dict.fromkeys(found[2] for file in files for text in file.fragments if (found := PATH.fullmatch(text)))
        )

    @functools.cached_property
    def shapes(self) -> dict[str, Shape]:
        """For each field's name, what the code most often takes it for."""
        uses = Counter(use for file in self._readable for use in shapes_in(file.root, file.text))
        return dict(use for use, _ in reversed(uses.most_common()))

    @functools.cached_property
    def fields_of_items(self) -> list[str]:
        """The most often read come first."""
        reads = Counter(name for file in self._readable for name in fields_of_items(file.root, file.text))
        return [name for name, _ in reads.most_common() if name != "length"]

    @property
    def _readable(self) -> list["_File"]:
        return [self._file(name) for name, text in self._sources.items() if len(text) <= LONGEST_FILE]

    @functools.cached_property
    def wording(self) -> str:
        """All the strings in the code, which are what its author wrote for others to read."""
        files = map(self._file, self._sources)
        return "\n".join(file.text(node) for file in files for node in file.captures(TEXTS, "text"))

    def _file(self, name: str) -> "_File":
        if name not in self._files:
            self._files[name] = _File(self._sources[name])
        return self._files[name]


class _File:
    def __init__(self, source: str) -> None:
        self._bytes = source.encode(ENCODING, "replace")
        self.root = Parser(LANGUAGE).parse(self._bytes, encoding="utf16le").root_node
        self._compared: dict[tuple[int, int], list[Compared]] = {}

    def text(self, node: Node) -> str:
        return self._bytes[node.start_byte : node.end_byte].decode(ENCODING, "replace")

    def captures(self, query: Query, name: str) -> list[Node]:
        return sorted(QueryCursor(query).captures(self.root).get(name, []), key=lambda node: node.start_byte)

    @functools.cached_property
    def fragments(self) -> list[str]:
        return list(dict.fromkeys(map(self.text, self.captures(FRAGMENTS, "text"))))

    @functools.cached_property
    def _constants(self) -> dict[str, Node]:
        """A name that is declared twice, as in minified code, tells nothing."""
        found: dict[str, list[Node]] = {}
        for _, match in QueryCursor(CONSTANTS).matches(self.root):
            found.setdefault(self.text(match["name"][0]), []).append(match["value"][0])
        return {name: nodes[0] for name, nodes in found.items() if len(nodes) == 1}

    def compared(self, start: int, end: int) -> list[Compared]:
        if (start, end) not in self._compared:
            self._compared[start, end] = list(dict.fromkeys(self._comparisons(start * UNIT, end * UNIT)))
        return self._compared[start, end]

    def _comparisons(self, start: int, end: int) -> Iterator[Compared]:
        cursor = QueryCursor(COMPARISONS)
        cursor.set_byte_range(start, end)
        for _, match in cursor.matches(self.root):
            one, other = match["one"][0], match["other"][0]
            for subject, literal in ((one, other), (other, one)):
                value = self._value(literal) if start <= literal.start_byte < end else None
                if value is not None and not self.text(subject).startswith("typeof"):
                    names = re.findall(r"([A-Za-z_$][\w$]*)\b(?!\s*\()", self.text(subject)[-LONGEST_LITERAL:])
                    yield Compared(names[-1] if names else "", value)

    def _value(self, node: Node, depth: int = 0) -> str | int | None:
        text = self.text(node) if node.end_byte - node.start_byte <= LONGEST_LITERAL * UNIT else ""
        if not text or depth > 3:
            return None
        match node.type:
            case "number":
                return int(text.replace("_", "")) if re.fullmatch(r"[\d_]+", text) else None
            case "string" if "\\" not in text:
                return text[1:-1]
            case "identifier" if text in self._constants:
                return self._value(self._constants[text], depth + 1)
            case "template_string":
                return "".join(self._piece(part, depth) for part in node.named_children)
        return None

    def _piece(self, part: Node, depth: int) -> str:
        """What cannot be worked out is left out: it is most often the prefix of a path."""
        if part.type == "string_fragment":
            return self.text(part)
        return str((part.named_children and self._value(part.named_children[0], depth + 1)) or "")
