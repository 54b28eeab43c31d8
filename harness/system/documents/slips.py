"""Slips of the hand that are valid YAML, but of another meaning. Quotes always say that a text is meant as it is."""

import re
from collections.abc import Sequence

import yaml

Keys = tuple[yaml.Node, ...]

# What an input method, a web page or Windows' "copy as path" leaves behind.
INVISIBLE = "\u200b\u200e\u200f\u202a\u202c\u2060\ufeff"
BLANKS = " \xa0\u2002\u2003\u2009\u202f\u3000" + INVISIBLE
# Under these keys stands what somebody says, or looks for, which may be anything.
SAID = frozenset({"prompt", "send", "replies", "title", "summary"})
TEXTS = SAID | {"contains", "lacks", "reply", "text", "selector", "click", "fails", "error", "command"}
TEXTS |= {"equals", "regex", "option"}

FULL_WIDTH_COLON = "a full-width colon. Type ':' and a space."
AT_LINE_START = {
    r" *\t": "a tab. Indent with spaces.",
    r"[ -]*+([\w./-]++:)?[\xa0\u3000]": "a no-break or full-width space. Type a plain space.",
    r"[ -]*+[A-Za-z_][A-Za-z0-9_-]*+：": FULL_WIDTH_COLON,
    r"```": "a Markdown fence. Remove it.",
}
# In the source of a text in double quotes: after a drive or a folder, inside a word, and before a file's name.
PATH_BACKSLASH = re.compile(
    r"(?:(?<![^\s\"'(=])(?:[C-PR-Zcde]:|\.\.?|~|%\w+%|\$\{(?:home|workspace)\})\\[abefnrtv0NLP_]"
    r"|\w\\[abefvNLP_])[^\W\d]"
    r"|^\"(?:[^\\\n]* )?[\w-]++(?:\\[a-z][\w-]++)++\.[a-z]{1,4}\b[^\\]*$"
)
_TIGHT_COMMENT = re.compile(r" (#[^\s#].{0,40})")
_NO_REMARK = re.compile(r"#(\d|[0-9A-Fa-f]{3,8}\b|[!-~]*\d[!-~]*$)")
# A writer folds a text only where the line is full.
_SHORT_LINE = 60


class Mistake(Exception):
    """`line` counts from 0."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(message)
        self.line = line


def hint(lines: Sequence[str], line: int) -> str:
    """For a file that does not parse. The parser often notices a slip only on the next line."""
    for number in range(max(line - 1, 0), min(line + 1, len(lines))):
        if slip := _at_start(lines[number]):
            return f"Line {number + 1} has {slip}"
    return "Indent with spaces, and put Windows paths and texts with special characters in single quotes."


def why_one_text(value: object) -> str:
    """Why lines that look like a mapping were read as one text."""
    if not isinstance(value, str):
        return ""
    if slip := _at_start(value):
        return f"This has {slip}"
    return "Put a space after the colon." if re.match(r"[\w-]+:\S", value) else ""


def _at_start(text: str) -> str:
    return next((slip for pattern, slip in AT_LINE_START.items() if re.match(pattern, text)), "")


def check(node: yaml.Node, keys: Keys, lines: Sequence[str]) -> None:
    """Raises Mistake. `keys` lead to the node."""
    name = keys[-1].value if keys else ""
    if isinstance(node, yaml.MappingNode):
        _check_keys(node, lines)
    elif isinstance(node, yaml.SequenceNode):
        # In Chinese the comma may belong to the text, but under `lacks` a wrong guess would pass.
        joined = r".*[，、；].*" if name == "lacks" else r"[!-~]++( ?[，、；] ?+[!-~]*+)+"
        for item in node.value:
            if node.flow_style and _is_plain(item) and re.fullmatch(joined, item.value):
                raise Mistake(item.start_mark.line, f"{item.value!r} has a full-width comma. Type ',', or use quotes.")
    elif isinstance(node, yaml.ScalarNode) and keys:
        if node.style == '"':
            problem = _path_in_double_quotes(node, lines)
        elif not node.style:
            problem = _comment(node, name, lines) or _lookalike(node, name) or _meant_as_lines(node, keys, lines)
        else:
            problem = ""
        if problem:
            raise Mistake(node.start_mark.line, problem)


def _is_plain(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and not node.style


def _check_keys(mapping: yaml.MappingNode, lines: Sequence[str]) -> None:
    seen: set[str] = set()
    for key, value in mapping.value:
        line = key.start_mark.line
        if not isinstance(key, yaml.ScalarNode):
            raise Mistake(line, "a key must be text. Put a value that holds { or [ in quotes.")
        if key.style == '"' and (problem := _path_in_double_quotes(key, lines)):
            raise Mistake(line, problem)
        if not key.style:
            if slip := _at_start(key.value) or (key.value[:1].isspace() and _at_start("\xa0")):
                raise Mistake(line, f"the key {key.value!r} has {slip}")
            key.value = key.value.strip(BLANKS)
            if mapping.flow_style and _is_plain(value) and not value.value:
                _check_lone_key(key, has_colon=value.start_mark.index > key.end_mark.index, is_first=not seen)
        if key.value in seen:
            raise Mistake(line, f"the key {key.value!r} stands twice. Keep one.")
        seen.add(key.value)


def _check_lone_key(key: yaml.ScalarNode, *, has_colon: bool, is_first: bool) -> None:
    """Inside { }, YAML takes any text for a key that has no value."""
    if re.search("[:：=]", key.value):
        raise Mistake(key.start_mark.line, f"{key.value!r} is read as one key. Put a colon and a space after the name.")
    if not (has_colon or is_first):
        remedy = "Put a text that holds a comma in quotes."
        raise Mistake(key.start_mark.line, f"{key.value!r} is read as a key with no value. {remedy}")


def _path_in_double_quotes(node: yaml.ScalarNode, lines: Sequence[str]) -> str:
    start, end = node.start_mark, node.end_mark
    if start.line != end.line or not (found := PATH_BACKSLASH.search(lines[start.line][start.column : end.column])):
        return ""
    remedy = "Put a path in single quotes, and write a text of several lines as a block, after `|`."
    return f"in double quotes, the backslash in {found[0][-40:].strip(chr(34))} starts an escape. {remedy}"


def _comment(node: yaml.ScalarNode, name: str, lines: Sequence[str]) -> str:
    """`# note` is always a comment. So is `#note` after two spaces, or after a number or a name."""
    found = _TIGHT_COMMENT.match(lines[node.end_mark.line], node.end_mark.column)
    if not found or not node.tag.endswith((":str", ":null")):
        return ""
    if not (name in TEXTS or " " in node.value or _NO_REMARK.match(found[1])):
        return ""
    lost = "" if node.value else f"`{name}` has no text: "
    return f"{lost}{found[1]!r} is read as a comment. Put the whole text in quotes, or a space after the #."


def _lookalike(node: yaml.ScalarNode, name: str) -> str:
    if name in SAID or node.value.isascii():
        return ""
    if re.fullmatch(r"[“‘][ -~]+[”’]", node.value) or (name == "lacks" and re.fullmatch("[“‘].+[”’]", node.value)):
        return f"{node.value} has curly quotes, which become part of the text. Type plain quotes."
    if re.fullmatch(r"[【［｛][ -~，、：]+[】］｝]", node.value):
        return f"{node.value} has full-width brackets. Type plain ones, or put the text in quotes."
    if hidden := re.search(f"[!-~]([{INVISIBLE}])", node.value):
        return f"{node.value!r} holds the invisible character U+{ord(hidden[1]):04X}. Type it again."
    return ""


def _meant_as_lines(node: yaml.ScalarNode, keys: Keys, lines: Sequence[str]) -> str:
    """A text that stands where keys or items would, and looks like one of them."""
    start, key = node.start_mark, keys[-1]
    if node.end_mark.line > start.line and len(lines[start.line]) < _SHORT_LINE:
        for line in lines[start.line + 1 : node.end_mark.line + 1]:
            if re.match(r" *(- |[A-Za-z_][\w-]*：)", line) and key.value not in SAID:
                return f"{line.strip()!r} below is read as more of this text. Mend its indent or colon, or use quotes."
    is_row = len(keys) == 2 and keys[0].value == "rows"
    opens_line = start.column < _SHORT_LINE and not lines[start.line][: start.column].strip()
    is_item = start.column < _SHORT_LINE and lines[start.line][: start.column].strip() == "-"
    if opens_line and re.match(r"[-－—][ ]?[^\W\d]", node.value) and key.value not in SAID:
        return f"{node.value!r} is read as one text. Start an item of a list with a plain '-' and a space."
    if key.value in TEXTS:
        return ""
    if re.match(r"[\w.-]+：" if opens_line or is_row else r"(?a)[a-z_][\w-]*：", node.value):
        return f"{node.value!r} has {FULL_WIDTH_COLON}" if opens_line or is_row or is_item else ""
    if (opens_line or is_row) and len(keys) > 1 and re.match(r"[\w-]{2,}(:(?!//)| ?=)", node.value):
        return f"{node.value!r} is read as one text. Put a colon and a space after the name, or the text in quotes."
    return ""
