"""Write a scenario as a person would."""

import re
from collections.abc import Mapping
from typing import Any

import yaml

from harness.system.documents.slips import BLANKS, PATH_BACKSLASH

_WIDTH = 120
_LINE_BREAKS_OF_YAML = "\r\x85\u2028\u2029"
# Without quotes the reader would take these for slips.
_NEEDS_QUOTES = re.compile(rf"^[“‘【［｛－—-]|[：{BLANKS.strip(' ')}]|^[\w-]+ ?[:=]")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def write_double_quoted(self, text: str, split: bool = True) -> None:
        """Where a short escape would look like part of a Windows path, characters are written by their number."""
        short = yaml.SafeDumper.ESCAPE_REPLACEMENTS
        source = "".join(f"\\{short[each]}" if each in short else each for each in text)
        escapes = {'"': '"', "\\": "\\"} if PATH_BACKSLASH.search(f'"{source}"') else short
        self.ESCAPE_REPLACEMENTS = escapes  # type: ignore[misc]
        super().write_double_quoted(text, split)


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    # JavaScript can cut an emoji in half, and YAML has no way to write the rest.
    text = re.sub("[\ud800-\udfff]", "\ufffd", text)
    # Only double quotes keep the rarer line breaks as they are.
    style = '"' if any(mark in text for mark in _LINE_BREAKS_OF_YAML) else "|" if "\n" in text else None
    return dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, style or ("'" if _NEEDS_QUOTES.search(text) else None)
    )


def _list(dumper: _Dumper, items: Any) -> yaml.Node:
    words = len(items) < 6 and all(isinstance(item, str) and re.fullmatch(r"[\w.-]{1,20}", item) for item in items)
    return dumper.represent_sequence("tag:yaml.org,2002:seq", items, flow_style=words)


_Dumper.add_representer(str, _text)
# Numbers that were read from a file remember their spelling.
_Dumper.add_multi_representer(int, lambda dumper, number: dumper.represent_int(int(number)))
_Dumper.add_multi_representer(float, lambda dumper, number: dumper.represent_float(float(number)))
_Dumper.add_representer(list, _list)
_Dumper.add_representer(tuple, _list)


def dump(data: Mapping[str, Any], comment: str = "") -> str:
    """Keys keep their order. `comment` goes on top."""
    readable = ("".join(each if each.isprintable() else " " for each in line) for line in comment.splitlines())
    heading = "".join(f"# {line}".rstrip() + "\n" for line in readable)
    return heading + yaml.dump(dict(data), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=_WIDTH)
