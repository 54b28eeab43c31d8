"""Match a text against what an author asks of it. No regular expression of an author's runs in this process."""

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from harness.system.errors import Unavailable

LONGEST_PATTERN = 1000
SEARCH_SECONDS = 3
# Nothing can interrupt `re` from Python. This timer is a thread in C, and ends the search even if we were killed.
_SEARCH = """
import faulthandler, json, re, sys
pattern, texts, seconds = json.load(sys.stdin)
faulthandler.dump_traceback_later(seconds, exit=True)
found = next(filter(None, map(re.compile(pattern).search, texts)), None)
json.dump(found and [found[0], *found.groups("")], sys.stdout)
"""


def compiled(pattern: str) -> re.Pattern[str]:
    """Raises ValueError, with the remedy."""
    if len(pattern) > LONGEST_PATTERN:
        raise ValueError(f"a regular expression may have at most {LONGEST_PATTERN} characters")
    try:
        return re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        hint = ". Write a named group as (?P<name>...)" if re.search(r"\(\?<\w", pattern) else ""
        raise ValueError(f"this is no regular expression, as Python reads them: {error}{hint}") from None


def search(pattern: str, texts: Sequence[str]) -> list[str] | None:
    """The first match in any of the texts, followed by its groups."""
    question = json.dumps([pattern, list(texts), SEARCH_SECONDS]).encode()
    done = subprocess.run(
        [sys.executable, "-IS", "-Wignore", "-c", _SEARCH], input=question, capture_output=True, check=False
    )
    if done.returncode and not done.stderr.startswith(b"Timeout"):
        reason = done.stderr.decode("utf-8", "replace").strip().rpartition("\n")[2]
        raise Unavailable("scenario.regex", f"the regular expression {pattern} cannot be used: {reason}", "correct it")
    if done.returncode:
        cause = f"the regular expression {pattern} gave no answer within {SEARCH_SECONDS} s"
        raise Unavailable(
            "scenario.regex", cause, "simplify it. A repeat inside a repeat, such as (a+)+, can take years"
        )
    found: list[str] | None = json.loads(done.stdout)
    return found


@dataclass(frozen=True)
class TextMatch:
    """What a text must be like: it holds `contains`, is exactly `equals`, and has a match of `regex` in it."""

    contains: str = ""
    equals: str | None = None
    regex: str | None = None

    @classmethod
    def of(cls, wanted: "str | TextMatch") -> "TextMatch":
        return wanted if isinstance(wanted, TextMatch) else cls(wanted)

    def fits_any(self, texts: Sequence[str]) -> bool:
        fitting = [text for text in texts if self.contains in text and self.equals in (None, text)]
        return bool(fitting) and (self.regex is None or search(self.regex, fitting) is not None)

    def unmet_by(self, text: str) -> str:
        """What was expected of a text that does not fit, or "" if it does."""
        if self.contains not in text:
            return f"expected it to hold {self.contains!r}"
        if self.equals is not None and text != self.equals:
            return f"expected exactly {self.equals[:500]!r}. {_first_difference(text, self.equals)}"
        return "" if self.fits_any([text]) else f"expected a match of the regular expression {self.regex}"

    def __str__(self) -> str:
        parts = [repr(self.contains)] * bool(self.contains) + [f"exactly {self.equals!r}"] * (self.equals is not None)
        return " and ".join(parts + [f"a match of {self.regex}"] * (self.regex is not None))


def _first_difference(text: str, wanted: str) -> str:
    pairs = enumerate(zip(text, wanted, strict=False))
    at = next((at for at, (one, other) in pairs if one != other), min(len(text), len(wanted)))
    found, meant = (repr(each[at : at + 20]) if each[at:] else "the end" for each in (text, wanted))
    return f"At character {at + 1} it has {found} in the place of {meant}."
