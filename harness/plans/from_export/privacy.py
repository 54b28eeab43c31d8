"""Take a reporter's home paths and secrets out of the texts that go into a scenario."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from harness.system.redaction import MASK, UNMISTAKABLE, mask
from harness.system.secret_shapes import find_secrets, secrecy

_SEPARATOR = r"[\\/]{1,4}"
_NAME = r"""[^\\/\s"'`:*?<>|,;()，。]{1,64}"""
# A Windows user's name may hold spaces, which only a separator after it can show.
_HOME = re.compile(
    rf"(?:(?:\b[a-z]:|/mnt/[a-z]|(?<![\w}}])/[a-z]){_SEPARATOR}Users{_SEPARATOR}"
    rf"(?:{_NAME}(?: {_NAME}){{1,2}}(?=[\\/])|{_NAME})"
    rf"|(?<![a-z0-9_.}}-])/(?:(?:home|Users)/{_NAME}|root(?![\w-])))(?:{_SEPARATOR}\.dsh\b)?",
    re.IGNORECASE | re.ASCII,
)
_PATH_AFTER_PLACEHOLDER = re.compile(r"\$\{(?:home|workspace)\}(?:\\{1,4}[^\\\s\"'`]+)+")


class Scrubber:
    """`replaced` counts each kind of replacement. It never holds what was replaced."""

    def __init__(self, cwd: str, texts: Iterable[str]) -> None:
        """A secret that `texts` give away with its label is also masked where it stands alone."""
        self.replaced: Counter[str] = Counter()
        parts = re.split(r"[\\/]+", cwd.rstrip("\\/"))
        folder = _SEPARATOR.join(map(re.escape, parts))
        self._cwd = re.compile(rf"(?<![\w}}]){folder}(?![\w-])", re.I | re.ASCII) if len(parts) > 1 else None
        found = {text[start:end] for text in texts for start, end in find_secrets(text)}
        self._known = sorted(filter(UNMISTAKABLE.fullmatch, found), key=len, reverse=True)

    def text(self, text: str) -> str:
        text, count = mask(text, find_secrets(text))
        self.replaced += Counter({f"a secret, by {MASK}": count})
        for secret in self._known:
            if secret in text:
                self.replaced[f"a secret, by {MASK}"] += text.count(secret)
                text = text.replace(secret, MASK)
        for place, what, placeholder in (
            (self._cwd, "the session's folder", "${workspace}"),
            (_HOME, "a home folder", "${home}"),
        ):
            if place:
                text, count = place.subn(placeholder, text)
                self.replaced += Counter({f"{what}, by {placeholder}": count})
        return _PATH_AFTER_PLACEHOLDER.sub(lambda path: re.sub(r"\\+", "/", path[0]), text)

    def value(self, value: Any, name: str = "") -> Any:
        """Scrub every text in a call's arguments, keys included."""
        if type(value) is dict:
            return {self.text(key): self.value(item, key) for key, item in value.items()}
        if type(value) is list:
            return [self.value(item, name) for item in value]
        if type(value) is str and value and name.lower() != "key" and secrecy(name) == "sure":
            self.replaced[f"a secret, by {MASK}"] += 1
            return MASK
        return self.text(value) if type(value) is str else value
