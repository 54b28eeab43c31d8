"""Write a scenario as a person would."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

_WIDTH = 120
_LINE_BREAKS_OF_YAML = "\r\x85\u2028\u2029"


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    # Only double quotes keep the rarer line breaks as they are.
    style = '"' if any(mark in text for mark in _LINE_BREAKS_OF_YAML) else "|" if "\n" in text else None
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


def _list(dumper: _Dumper, items: Any) -> yaml.Node:
    words = len(items) < 6 and all(isinstance(item, str) and re.fullmatch(r"[\w.-]{1,20}", item) for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=words)


_Dumper.add_representer(str, _text)
_Dumper.add_representer(list, _list)
_Dumper.add_representer(tuple, _list)


def dump(data: Mapping[str, Any], comment: str = "") -> str:
    """Keys keep their order. `comment` goes on top."""
    readable = ("".join(each if each.isprintable() else " " for each in line) for line in comment.splitlines())
    heading = "".join(f"# {line}".rstrip() + "\n" for line in readable)
    return heading + yaml.dump(dict(data), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH)
