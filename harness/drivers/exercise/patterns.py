"""A text that a JavaScript regular expression matches."""

import functools
import re
import warnings
from re import _parser  # type: ignore[attr-defined]
from typing import Any

LONGEST_PATTERN = 300
LONGEST_TEXT = 200
CANDIDATES = "a1A-_. /:@中"
CLASSES = {"DIGIT": r"\d", "SPACE": r"\s", "WORD": r"\w", "NOT_DIGIT": r"\D", "NOT_SPACE": r"\S", "NOT_WORD": r"\W"}


@functools.lru_cache(maxsize=1000)
def text_matching(pattern: str) -> str | None:
    """The plainest such text, or None if Python cannot read the pattern or no text was found."""
    source = re.sub(r"\(\?<(?=[A-Za-z])", "(?P<", pattern)
    try:
        with warnings.catch_warnings(action="ignore"):
            text = _text_of(_parser.parse(source)) if len(source) <= LONGEST_PATTERN else None
            return text if text is not None and len(text) <= LONGEST_TEXT and re.search(source, text) else None
    except (re.error, OverflowError, RecursionError):
        return None


def _text_of(parts: Any) -> str:
    return "".join(_part(str(operator), operand) for operator, operand in parts)[: LONGEST_TEXT + 1]


def _part(operator: str, operand: Any) -> str:
    match operator:
        case "LITERAL":
            return chr(operand)
        case "ANY" | "NOT_LITERAL":
            return "b" if operand == ord("a") else "a"
        case "IN":
            return _member(operand)
        case "BRANCH":
            return _text_of(operand[1][0])
        case "SUBPATTERN":
            return _text_of(operand[3])
        case "MAX_REPEAT" | "MIN_REPEAT":
            least, most, inner = operand
            return _text_of(inner) * int(min(max(least, most > 1), LONGEST_TEXT + 1))
    return ""


def _member(items: list[Any]) -> str:
    is_negated = str(items[0][0]) == "NEGATE"
    first = [
        chr(operand if str(kind) == "LITERAL" else operand[0])
        for kind, operand in items
        if str(kind) in ("LITERAL", "RANGE")
    ]
    return next((each for each in [*CANDIDATES, *first] if any(_holds(item, each) for item in items) != is_negated), "")


def _holds(item: Any, character: str) -> bool:
    kind, operand = str(item[0]), item[1]
    if kind == "CATEGORY":
        return bool(re.fullmatch(CLASSES[str(operand).removeprefix("CATEGORY_")], character))
    return (
        operand == ord(character)
        if kind == "LITERAL"
        else kind == "RANGE" and operand[0] <= ord(character) <= operand[1]
    )
