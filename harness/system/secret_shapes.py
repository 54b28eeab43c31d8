"""Tell a secret by its shape, by its label in a text, or by the name that it is stored under."""

import functools
import re
from collections.abc import Iterator
from typing import Literal

# Every pattern starts with a literal, which makes the search of a long text quick. None takes in a quote or ends
# inside an escape, so JSON stays JSON. The group is the secret; without one, the whole match is.
_TOKEN = r"[\w.~+/=%-]{8,}"
_PREFIXED = {
    "sk-": r"[\w-]{16,}",
    "sk_": r"(?:live_|test_)?[A-Za-z0-9]{16,}",
    "rk_": r"(?:live|test)_\w{16,}",
    "gsk_": r"[A-Za-z0-9]{20,}",
    "xox": r"[a-z]-[\w-]{16,}",
    "glpat-": r"[\w-]{16,}",
    "pypi-": r"[\w-]{30,}",
    "gh": r"[pousr]_\w{20,}",
    "github_pat_": r"\w{20,}",
    "npm_": r"[A-Za-z0-9]{20,}",
    "hf_": r"[A-Za-z0-9]{20,}",
    "AIza": r"[\w-]{30,}",
    "eyJ": r"[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
    **dict.fromkeys(("AKI", "ASI"), r"[AD][A-Za-z0-9]{12,}"),
    "LTAI": r"[A-Za-z0-9]{12,}",
}
_KEY_FENCE = r"[A-Z ]{0,20}PRIVATE KEY-----"
_SHAPES = (
    # In JSON a word may start after a `\n`, and in a URL after a `%20`.
    *(
        rf"{start}(?:(?<![\w-]{start})|(?<=\\[nrt]{start})|(?<=%\w\w{start})){rest}"
        for start, rest in _PREFIXED.items()
    ),
    rf"-----BEGIN {_KEY_FENCE}(?:[\w\s+/=:,]|-(?!----)|\\+[nr/])*+(?:-----END {_KEY_FENCE})?",
    r"""://[^\s/:@"'\\]{0,100}+:(?![$<\[])([^\s/"'\\]{1,200})@""",
    # A token may stand in the place of the user's name, with any word for a password.
    r"""://([\w-]{20,200})(?::[^\s/"'\\]{0,200})?@""",
    r"hooks\.slack\.com/services/([\w/]{20,})",
    # The login cookie, in a header or as a Playwright trace lists it. The browser's differs from ours.
    rf'dsh-auth-[\w-]{{1,80}}(?:=|","value":")({_TOKEN})',
)

_PASSWORD_LABELS = (r"pass(?:w(?:or)?d|phrase|(?<=[_-]pass))", "pwd", "secret", "密码", "口令")
_KEY_LABELS = (
    r"key(?:(?<=[_?&-]key)|(?<=apikey|appkey)|(?<=api key)|(?<=accesskey|secretkey)|(?<=privatekey))",
    *("token", "密钥", "秘钥", "令牌"),
)
# Printable ASCII, but for what ends a value or starts a placeholder.
_VALUE = r"""(?![$<\[{%])([^\x00-\x20\x7f-\U0010ffff"'`(),;\\]{6,}+)(?!\()"""
# After a name in quotes, a value without quotes is one of JSON's numbers or words.
_ASSIGNED = rf"""(?:\\{{0,7}}["'] ?[:=] ?\\{{0,7}}["']| {{0,4}}[:=：是] {{0,4}}(?:\\{{0,7}}["'])?){_VALUE}"""
_SAID = r" (?:is )?((?=[\w.~+/=%!@#-]{0,40}\d)[\w.~+/=%!@#-]{8,})"
# A name of a variable or setting, as an error or a line of code has it.
_CODE = (
    r"[A-Za-z_]+(?:\??\.[A-Za-z_]+)+|[A-Z]+(?:_[A-Z]+)+|undefined|required|missing|invalid|string|[.~]{0,2}/[a-z/].*"
)
_WORD = r"[A-Za-z][a-z]{0,14}[.:]?"
# These are searched in lower case. With each go the values that are no secret there.
_LABELLED = (
    *((rf"{label}(?:{_ASSIGNED}|{_SAID})", _CODE) for label in _PASSWORD_LABELS),
    *((rf"{label}(?:{_ASSIGNED}|{_SAID})", f"{_CODE}|{_WORD}") for label in _KEY_LABELS),
    (rf"bearer ({_TOKEN})", _WORD),
    (rf"""authorization[\\"': =]{{1,20}}(?:basic|token) ({_TOKEN})""", _WORD),
)

_SURE_NAME = re.compile(
    r"(?:key|token|secret|pass(?:w(?:or)?d|phrase|code)|pwd|credentials?|authorization|cookie"
    r"|(?<![a-z])(?:pass|pw|pat)|密码|口令|密钥|秘钥|令牌|授权码)(?:_?\d+)?$"
)
_LIKELY_NAME = re.compile(
    r"(?<![a-z])(?:(?:api_?)?keys?|tokens?|secrets?|passwords?|credentials?|cookies|auth|sk|dsn|salt|signature)(?![a-z])"
)
# Such a name says where a secret is or what kind it is, as in `apiKeyEnv` or `TOKEN_URL`.
_ABOUT_A_SECRET = re.compile(
    r"(?:url|uri|endpoint|host|file|path|dir|name|env|var|ref|header|type|mode|method|provider|id|label|prefix)s?$"
)


@functools.cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """On first use, as it would add 40 ms to every start."""
    return re.compile(pattern, re.ASCII)


def find_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends. The places come in no order, and may overlap."""
    for shape in _SHAPES:
        for match in _compiled(shape).finditer(text):
            yield match.span(match.lastindex or 0)
    # The dotted capital I is the one letter that grows in lower case.
    lower = text.replace("İ", "I").lower()
    for pattern, harmless in _LABELLED:
        for match in _compiled(pattern).finditer(lower):
            start, end = match.span(match.lastindex or 0)
            if not re.fullmatch(harmless, text[start:end]):
                yield start, end


def is_code(value: str) -> bool:
    return re.fullmatch(_CODE, value.rstrip(",;")) is not None


@functools.lru_cache(1000)
def secrecy(name: str) -> Literal["sure", "likely", ""]:
    """Whether what is stored under this name is a secret."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name[-80:]).lower()
    # The shell keeps folders in these.
    if _SURE_NAME.search(words) and name not in ("PWD", "OLDPWD"):
        return "sure"
    return "likely" if "webhook" in words or (_LIKELY_NAME.search(words) and not _ABOUT_A_SECRET.search(words)) else ""
