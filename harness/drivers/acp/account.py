"""Tell an engine that wants a login or money from one that is broken."""

import re
from typing import Any

from harness.evidence.acp import dig, items
from harness.system.errors import Unavailable

_REMEDY = "log in or add funds, and opt in to your own account: `probe --own-account`, or `--engine NAME:own`"
_SIGNS = re.compile(
    r"\b(log|sign)[ -]?in\b(?! [/\\~])|not (logged|signed) in|authentication (is )?required|not authenticated"
    r"|(missing|invalid|no) api[ _-]?key|(insufficient|no|not enough|out of) (funds|credits?|balance|quota)"
    r"|(credit|balance) is too low|quota exceeded|payment required|余额不足|额度不足|未登录|请先?登录",
    re.IGNORECASE,
)


def require_account(words: str) -> None:
    """Raise if these words of an engine say that it lacks a working account."""
    if _SIGNS.search(words):
        raise Unavailable("engine.account", f"the engine needs a working account: {words.strip()[:1500]}", _REMEDY)


def login_needed(words: str, greeting: Any) -> Unavailable:
    """For ACP's own error code, whatever the words. We call no `authenticate`: it may open the user's browser."""
    ways = ", ".join(str(dig(way, "name") or dig(way, "id")) for way in items(greeting, "authMethods")) or "none"
    cause = f"the engine needs a login: {words}\nThe ways to log in that it offers: {ways[:500]}"
    return Unavailable("engine.account", cause, _REMEDY)
