"""Inputs that a plugin shows itself: in its README, in its descriptions, and in the choices that a refusal lists."""

import contextlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

MOST_EXAMPLES = 8
MOST_CHOICES = 24
LONGEST_README = 200_000
QUOTED = re.compile(r"""["'`“‘]([^"'`”’\n]{1,60})["'`”’]""")
AFTER_FOR_EXAMPLE = re.compile(r"(?:e\.g\.|example|such as|like|例如|如)[,:：]?\s*([\w./:-]{1,60}\w)", re.IGNORECASE)
# Three words or more with commas between them, or two with a bar or a slash.
LISTED = re.compile(r"[\w-]+(?:(?:\s*[,、，]\s*(?:or |and )?| or )[\w-]+){1,}|[\w-]+(?:\s*[|/]\s*[\w-]+)+", re.ASCII)


def readme_of(sources: Mapping[str, str]) -> str:
    return "\n".join(text for name, text in sorted(sources.items()) if name.lower().startswith("readme"))[
        :LONGEST_README
    ]


def choices_in(text: str) -> list[str]:
    """The values that a description or a refusal names."""
    text = text[:2000]
    listed = [
        word for found in LISTED.findall(text) for word in re.findall(r"[\w-]+", found) if word not in ("or", "and")
    ]
    return list(dict.fromkeys([*QUOTED.findall(text), *AFTER_FOR_EXAMPLE.findall(text), *listed]))[:MOST_CHOICES]


def command_lines(name: str, text: str) -> list[list[str]]:
    """The words after the command, wherever the text shows it. What stands for a value, such as <id>, is left out."""
    lines = re.findall(rf"(?<![\w/.-])/{re.escape(name)} +([^`\n|#]{{1,120}})", text)
    found = (re.sub(r"<[^>]*>|\[[^\]]*\]|\s\s.*", "", line).split() for line in lines)
    return list(map(list, dict.fromkeys(tuple(words) for words in found if words)))[: MOST_EXAMPLES * 3]


def objects_in(text: str) -> Iterator[dict[str, Any]]:
    """The JSON objects that stand in the text, inner ones too."""
    decoder = json.JSONDecoder()
    for start in re.finditer(r'\{\s*"', text):
        with contextlib.suppress(ValueError, RecursionError):
            yield decoder.raw_decode(text[start.start() : start.start() + 2000])[0]
