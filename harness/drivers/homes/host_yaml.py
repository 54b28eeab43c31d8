"""Read YAML as the host reads a patch: JSON's kinds of value, and `!!js` for code."""

import re
from collections.abc import Hashable
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import yaml

from harness.system.documents.parsing import LARGEST_FILE, check_limits
from harness.system.documents.slips import Mistake

CODE = "__jsExpr"
"""The host takes a mapping with this one key as it takes `!!js`."""
_TAG = "tag:yaml.org,2002:"


class Parsed(NamedTuple):
    """`lines` holds the line of each item or key at the top."""

    value: Any
    lines: list[int]


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    yaml_implicit_resolvers: ClassVar[dict[str, Any]] = {}
    yaml_constructors: ClassVar[dict[str | None, Any]] = {}


def _mapping(loader: Any, node: yaml.MappingNode) -> dict[str, Any]:
    mapping: dict[str, Any] = {}
    for key_node, value_node in node.value:
        key = loader.construct_object(key_node)
        if (name := key_node.value if isinstance(key, Hashable) else "[object Object]") in mapping:
            raise Mistake(key_node.start_mark.line, "this key stands twice")
        mapping[name] = loader.construct_object(value_node)
    return mapping


def _unknown(_: Any, node: yaml.Node) -> None:
    raise Mistake(node.start_mark.line, "this tag is unknown. Put a text that starts with ! in quotes")


_KINDS: dict[str, tuple[str, Any]] = {
    "null": (r"~|null|Null|NULL|", lambda _: None),
    "bool": (r"true|True|TRUE|false|False|FALSE", lambda text: text.lower() == "true"),
    "int": (
        r"[-+]?[0-9]{1,30}|0x[0-9a-fA-F]{1,30}|0o[0-7]{1,30}",
        lambda text: int(text, 0 if text[1:2] in "xo" else 10),
    ),
    "float": (r"[-+]?([0-9]{1,30}(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?", float),
    "str": ("", str),
    "js": ("", lambda text: {CODE: text}),
}
for _kind, (_pattern, _make) in _KINDS.items():
    if _pattern:
        _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"(?:{_pattern})\\Z"), None)
    _Loader.add_constructor(_TAG + _kind, lambda loader, node, make=_make: make(loader.construct_scalar(node)))
_Loader.add_constructor(_TAG + "seq", lambda loader, node: loader.construct_sequence(node))
_Loader.add_constructor(_TAG + "map", _mapping)
_Loader.add_constructor(None, _unknown)


def read_yaml(path: Path) -> Parsed:
    """Raises Mistake, which never quotes the file, or OSError."""
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise Mistake(0, f"it is larger than the limit of {LARGEST_FILE >> 20} MB")
    if b"\0" in data:
        raise Mistake(0, "it is not UTF-8 text. Save it as UTF-8")
    text = data.decode("utf-8-sig", "replace")
    try:
        check_limits(text)
        root = (loader := _Loader(text)).get_single_node()
        value = root and loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        # A secret that starts with *, & or ! is taken for one of these.
        problem = re.sub(r"""(alias|anchor|handle) ['"].*""", r"\1", str(error.problem))
        raise Mistake(mark.line if mark else 0, f"it is not valid YAML: {problem}") from None
    except (yaml.YAMLError, ValueError, TypeError):
        raise Mistake(0, "it holds a character or a value that YAML does not allow") from None
    tops = (
        [each[0] if isinstance(each, tuple) else each for each in root.value] if isinstance(value, list | dict) else []
    )
    return Parsed(value, [each.start_mark.line + 1 for each in tops if isinstance(each, yaml.Node)])
