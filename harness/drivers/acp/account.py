"""Tell an engine that wants a login or money from one that is broken."""

import re

from harness.system.errors import Unavailable

_SIGNS = re.compile(
    r"\b(log|sign)[ -]?in\b(?! [/\\~])|not (logged|signed) in|authentication (is )?required|not authenticated"
    r"|(missing|invalid|no) api[ _-]?key|(insufficient|no|not enough|out of) (funds|credits?|balance|quota)"
    r"|(credit|balance) is too low|quota exceeded|payment required|余额不足|额度不足|未登录|请先?登录",
    re.IGNORECASE,
)


def require_account(words: str) -> None:
    """Raise if these words of an engine say that it lacks a working account."""
    if _SIGNS.search(words):
        remedy = "log in or add funds, and opt in to your own account: `probe --own-account`, or `--engine NAME:own`"
        raise Unavailable("engine.account", f"the engine needs a working account: {words.strip()[:1500]}", remedy)
