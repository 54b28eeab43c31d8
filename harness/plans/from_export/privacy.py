"""Take a reporter's home paths and secrets out of the texts that go into a scenario."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from harness.system.redaction import MASK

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

_LABEL = r"(?:api[_ -]?key|access[_-]?key|private[_-]?key|[_-]key|token|secret|passw(?:or)?d|pwd|密码|密钥|令牌)"
_SECRET_KEY = re.compile(rf"(?:{_LABEL}|authorization|cookie|credentials?)$", re.IGNORECASE)
_NOT_CODE = r"(?![$<\[]|[\w.]{1,60}\()"
# Printable ASCII, but for what ends a value: quotes, brackets, commas, semicolons and backslashes.
_VALUE = r"""[^\x00-\x20\x7f-\U0010ffff\x22'`(),;\\]"""
# The first group of each is the secret.
_SECRETS = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        r"(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]{0,20}PRIVATE KEY-----|\Z))",
        r"\b((?:sk|pk|rk|xox[a-z]|glpat|pypi)[-_][\w-]{16,}|(?:gh[pousr]|github_pat|npm|hf)_\w{20,})",
        r"\b((?:AKIA|ASIA|LTAI|AKID)[A-Za-z0-9]{12,}|AIza[\w-]{30,})",
        r"(?<![\w-])(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})",
        r"(?i)(?:\bBearer|Authorization: Basic) ([\w.~+/=%-]{8,})",
        r"://[^\s/:@]{1,100}:([^\s/@]{1,200})@",
        r"dsh-auth-[\w-]{1,80}=([\w.~+/=%-]{8,})",
        rf"""(?i){_LABEL}\\?["']? {{0,4}}(?:[:=：]|是) {{0,4}}\\?["']?{_NOT_CODE}({_VALUE}{{6,}})""",
        rf"(?i){_LABEL} (?:is )?((?=[\w.~+/=%!@#-]{{0,40}}\d)[\w.~+/=%!@#-]{{8,}})",
    )
]
# A short or plain value is masked where it is labelled, but elsewhere it is likely to be an ordinary word.
_UNMISTAKABLE = re.compile(r"(?=.*\d).{8,200}")


class Scrubber:
    """`replaced` counts each kind of replacement. It never holds what was replaced."""

    def __init__(self, cwd: str, texts: Iterable[str]) -> None:
        """A secret that `texts` give away with its label is also masked where it stands alone."""
        self.replaced: Counter[str] = Counter()
        parts = re.split(r"[\\/]+", cwd.rstrip("\\/"))
        folder = _SEPARATOR.join(map(re.escape, parts))
        self._cwd = re.compile(rf"(?<![\w}}]){folder}(?![\w-])", re.I | re.ASCII) if len(parts) > 1 else None
        found = {match[1] for text in texts for pattern in _SECRETS for match in pattern.finditer(text)}
        self._known = sorted(filter(_UNMISTAKABLE.fullmatch, found), key=len, reverse=True)

    def text(self, text: str) -> str:
        for pattern in _SECRETS:
            text = pattern.sub(self._mask, text)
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
        if type(value) is str and value and _SECRET_KEY.search(name[-20:]):
            self.replaced[f"a secret, by {MASK}"] += 1
            return MASK
        return self.text(value) if type(value) is str else value

    def _mask(self, match: re.Match[str]) -> str:
        self.replaced[f"a secret, by {MASK}"] += 1
        return match.string[match.start() : match.start(1)] + MASK + match.string[match.end(1) : match.end()]
