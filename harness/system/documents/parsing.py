"""Turn YAML into plain values, within limits."""

import math
import re
from collections.abc import Iterator
from typing import Any

import yaml

from harness.system.documents import slips
from harness.system.documents.slips import Mistake

# All three hold with aliases written out, which a small file can make endless.
LARGEST_FILE = 4 << 20
DEEPEST_NESTING = 50
MOST_VALUES = 500_000

_TOO_DEEP = f"nested deeper than the limit of {DEEPEST_NESTING} levels."
_TAG = "tag:yaml.org,2002:"
_KINDS = {_TAG + kind for kind in ("map", "seq", "str", "null", "bool", "int", "float", "timestamp", "merge", "value")}


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Reads values as JavaScript's YAML does: `on`, `no`, dates and times are text."""


class _Spelled:
    """Where text is wanted, 1.10 must not become "1.1", nor +86 "86"."""

    source = ""

    def __str__(self) -> str:
        return self.source


class _SpelledFloat(_Spelled, float): ...


class _SpelledInt(_Spelled, int): ...


def _number(loader: Any, node: yaml.ScalarNode) -> object:
    """YAML 1.1 would read 0123 as 83 and 12:30 as 750."""
    if re.match(r"[-+]?0\d|.*:", node.value):
        return node.value
    try:
        plain = (loader.construct_yaml_int if node.tag == _TAG + "int" else loader.construct_yaml_float)(node)
        if str(plain) == node.value:
            return plain
    except (ValueError, IndexError):
        raise Mistake(node.start_mark.line, "this number cannot be read. Put it in quotes.") from None
    if isinstance(plain, float) and not math.isfinite(plain):
        return node.value
    number = _SpelledInt(plain) if isinstance(plain, int) else _SpelledFloat(plain)
    number.source = node.value
    return number


_Loader.add_constructor(_TAG + "int", _number)
_Loader.add_constructor(_TAG + "float", _number)
_Loader.add_constructor(
    _TAG + "bool", lambda _, node: {"true": True, "false": False}.get(node.value.lower(), node.value)
)
for _kind in ("timestamp", "merge", "value"):
    _Loader.add_constructor(_TAG + _kind, _Loader.construct_scalar)


def parse(text: str) -> tuple[yaml.Node | None, Any]:
    """The tree, which knows lines, and the value. Raises Mistake."""
    lines = re.split("\r\n|[\r\n\x85\u2028\u2029]", text + "\n")
    try:
        check_limits(text)
        loader = _Loader(text)
        if (root := loader.get_single_node()) is None:
            return None, None
        for node, keys in _walk(root, (), set()):
            _trim(node, loader)
            slips.check(node, keys, lines)
        return root, loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line if error.problem_mark else 0
        # The parser has a limit of its own, which it may meet first, as it reads ahead.
        if "nesting depth" in str(error.problem):
            raise Mistake(line, _TOO_DEEP) from None
        raise Mistake(line, f"not valid YAML: {error.problem}. {slips.hint(lines, line)}") from None
    except yaml.reader.ReaderError as error:
        line = next((at for at, line in enumerate(lines) if chr(error.character) in line), 0)
        raise Mistake(line, f"it holds the control character U+{error.character:04X}. Save it as UTF-8 text.") from None


def check_limits(text: str) -> None:
    """Done on events, because building deep nodes overflows the stack."""
    values = size = 0
    # Of each collection that is open: its anchor, the counts at its start, and the height of its tallest child.
    unclosed: list[list[Any]] = []
    anchors: dict[str | None, tuple[int, int, int]] = {}
    for event in yaml.parse(text, _Loader):
        line, height = event.start_mark.line if event.start_mark else 0, 0
        if isinstance(event, yaml.CollectionStartEvent):
            unclosed.append([event.anchor, values, size, 0])
            anchors[event.anchor] = (0, 0, DEEPEST_NESTING + 1)  # Inside itself, it has no end.
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before, size_before, tallest = unclosed.pop()
            anchors[anchor] = (values - values_before, size - size_before, height := tallest + 1)
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = (1, len(event.value), 0)
            values, size = values + 1, size + len(event.value)
        elif isinstance(event, yaml.AliasEvent):
            more_values, more_size, height = anchors.get(event.anchor, (0, 0, 0))
            values, size = values + more_values, size + more_size
        if height and unclosed:
            unclosed[-1][3] = max(unclosed[-1][3], height)
        if len(unclosed) + height > DEEPEST_NESTING:
            raise Mistake(line, _TOO_DEEP)
        if values > MOST_VALUES or size > LARGEST_FILE:
            limit = f"{MOST_VALUES:,} values" if values > MOST_VALUES else f"{LARGEST_FILE >> 20} MB"
            raise Mistake(line, f"with its aliases written out, it has more than the limit of {limit}. Split it.")


def _walk(node: yaml.Node, keys: slips.Keys, seen: set[yaml.Node]) -> Iterator[tuple[yaml.Node, slips.Keys]]:
    """Each node once, with the keys that lead to it."""
    if node in seen:
        return
    seen.add(node)
    if node.tag not in _KINDS or (node.tag in (_TAG + "map", _TAG + "seq")) == isinstance(node, yaml.ScalarNode):
        tag = node.tag.replace(_TAG, "!!")
        raise Mistake(node.start_mark.line, f"the tag {tag} is not read here. Put a text that starts with ! in quotes.")
    yield node, keys
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            yield from _walk(value, (*keys, key), seen)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            yield from _walk(item, keys, seen)


def _trim(node: yaml.Node, loader: Any) -> None:
    """Around a value without quotes, a blank that the eye misses counts as the plain space that it looks like."""
    if isinstance(node, yaml.ScalarNode) and not node.style and (bare := node.value.strip(slips.BLANKS)) != node.value:
        node.value, node.tag = bare, loader.resolve(yaml.ScalarNode, bare, (True, False))
