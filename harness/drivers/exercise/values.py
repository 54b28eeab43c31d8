"""A plausible value for a name. Paths and addresses point only into the run's own folder and at its own servers."""

import re
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit

from harness.drivers.exercise import workspace
from harness.drivers.exercise.learning import Memory
from harness.drivers.exercise.names import IDENTIFIER, ends_in, words_of
from harness.drivers.exercise.order import DESTROYS, order_of

Style = Literal["least", "full", "chinese", "tricky", "empty", "unknown"]

# In all text that we make up, so that a search finds what an earlier call stored.
WORD = "lighthouse"
CHINESE = f"{WORD} 灯塔的笔记：第一条 🌊"
TRICKY = f"""{WORD} {{{{name}}}} {{{{.Id}}}} ${{x}} $& 100% %s (c++ [ * "a" 'b' <i> \\ end"""
SECRET = "made-up-secret-7431"
SECRET_NAMES = r"(api|access|secret) ?(key|token)|secret|password"
UNKNOWN_TEXT, UNKNOWN_NUMBER = "nothing-like-this", 4242
# Above the highest process id of any system.
NO_PROCESS = 2**30 + 1
FIXED = {
    r"e?mail( address)?|recipient|cc|bcc": "someone@example.invalid",
    r"host|hostname|ip|domain|server": "127.0.0.1",
    r"time ?zone|tz": "Asia/Shanghai",
    r"locale|lang|language": "en",
    r"date|day|due|deadline|since|until": "2031-05-17",
    r"time|at|timestamp|datetime|when": "2031-05-17T09:30:00Z",
    r"cron|schedule": "0 9 1 1 *",
    r"colou?r": "#3366cc",
    r"command|cmd": f"echo {WORD}",
    r"code|script|expression|expr|formula": "1 + 2",
    r"glob|include": "**/*.md",
    r"version": "1.2.3",
    r"encoding": "utf8",
}
FOLDER = r"dir|directory|folder|cwd|root|workspace|repo|repository"
FILE = r"path|file|filename|filepath|image|output|dest|destination"
SEARCH = r"query|q|search|keyword|term|filter|pattern|needle|tag"
EXTENSION = re.compile(r"(?:\.|\b)(xlsx|docx|pptx|pdf|csv|json|png|jpe?g|html|ya?ml|zip)\b|\.(md|txt|js|ts|py)\b", re.I)
EXAMPLE = re.compile(r"""(?:e\.g\.|example|such as|one of|like|例如|如)[,:：]?\s*["'`“]([^"'`”]{1,60})["'`”]""", re.I)
POINTS_ELSEWHERE = re.compile(r"://|^[~/\\]|^[a-z]:|\.\.|@|\d+\.\d+\.\d+\.\d+", re.I)
SAYS_PATTERN = re.compile(r"regex|regular expression|pattern|glob|正则", re.IGNORECASE)
STRUCTURE = r"config|setting|option|data|patch|state|item|entry|param|arg|request|payload|body"


def is_harmless(value: object) -> bool:
    """Whether a default or an example of the plugin's may be used as it is."""
    return isinstance(value, str) and bool(value) and not POINTS_ELSEWHERE.search(value)


def type_suggested_by(name: str) -> type:
    if ends_in(STRUCTURE, name):
        return dict
    if re.search(r"^(is|has|show|use) |(ed|done|force)$", words_of(name)):
        return bool
    if ends_in(r"limit|count|offset|page|size|index|port|pid|(max|min)( \w+)?", name):
        return int
    return list if re.search(r"(\w\w[^aiosu]|[iI]d)s$", name) else str


class Values:
    """`folder` is the workspace, and `site` the origin of a small web site of the run's own."""

    def __init__(self, folder: Path, site: str) -> None:
        self.folder = folder
        self.site = site
        self.memory = Memory()
        self.session = ""
        # By the name of what may remove a session, which must not be the one in which it runs.
        self.spare_sessions: dict[str, str] = {}

    def known_id(self, name: str, user: str, age: int = 0) -> str | int | None:
        """`age` is how many of those that suit best are passed over."""
        ids = self.memory.ids(name, user)
        return ids[min(age, len(ids) - 1)] if ids else None

    def field(self, name: str, style: Style, user: str, kind: type | None = None) -> Any:
        """For a field with no schema: a value of this type, or else of the one that its name suggests."""
        kind = kind or type_suggested_by(name)
        if kind is dict or kind is bool:
            return {} if kind is dict else True
        if kind is int:
            return self.number(name, style, user)
        text = self.text(name, style, user=user)
        return [text] if kind is list else text

    def text(self, name: str, style: Style, about: str = "", user: str = "", age: int = 0, of_user: str = "") -> str:
        """`user` is the name of the tool, command or route. `about` describes the parameter, and `of_user` the user."""
        if ends_in("session|(session|agent|conversation) id", name):
            return "no-such-session" if style == "unknown" else self.spare_sessions.get(user, self.session)
        if ends_in(SECRET_NAMES, name):
            return SECRET
        if ends_in(IDENTIFIER, name):
            if style == "unknown":
                return "no-such-thing"
            known = self.known_id(name, user, age) if ends_in("u?u?id|ref|handle", name) else None
            return WORD if known is None else str(known)
        if ends_in("url|uri|link|href|endpoint|webhook", name):
            return f"{self.site}/{'missing' if style == 'unknown' else 'page'}"
        if ends_in(f"{FOLDER}|{FILE}", name):
            return self._path(name, style, about, user)
        if fixed := next((value for pattern, value in FIXED.items() if ends_in(pattern, name)), None):
            return fixed
        if style in ("least", "full") and (example := EXAMPLE.search(about)) and is_harmless(example[1]):
            return example[1]
        if style == "tricky" and SAYS_PATTERN.search(f"{name} {about} {of_user}"):
            return WORD
        if style in ("least", "full"):
            return WORD if ends_in(f"{SEARCH}|name", name) else f"The {WORD} needs paint"
        return {"chinese": CHINESE, "tricky": TRICKY, "empty": "", "unknown": UNKNOWN_TEXT}[style]

    def number(self, name: str, style: Style, user: str = "", age: int = 0) -> int:
        if ends_in("pid|process id", name):
            return NO_PROCESS
        if ends_in("port", name):
            return urlsplit(self.site).port or 0
        if re.search(r"\b(timeout|delay|wait|second|minute|duration|interval|m)s?\b", words_of(name)):
            return 1000 if re.search(r"\b(ms?|millis\w*)\b", words_of(name)) else 1
        if ends_in(f"{IDENTIFIER}|index|number", name):
            known = str(self.known_id(name, user, age)) if ends_in(IDENTIFIER, name) else ""
            return UNKNOWN_NUMBER if style == "unknown" else int(known) if known.isdecimal() else 1
        return {"least": 1, "empty": 0, "unknown": 50}.get(style, 2)

    def _path(self, name: str, style: Style, about: str, user: str) -> str:
        is_folder = ends_in(FOLDER, name) or (
            re.search(r"director|folder|目录|文件夹", about, re.I)
            and not re.search(r"\bfile\b|文件(?!夹)", about, re.I)
        )
        if is_folder:
            relative = {"unknown": "missing", "chinese": workspace.CHINESE_FOLDER, "full": "."}.get(style, "docs")
            # A tool that deletes what it is given must not take the whole workspace.
            relative = "docs" if relative == "." and order_of(user) == DESTROYS else relative
        else:
            found = EXTENSION.search(f"{about} {words_of(user)}")
            extension = (found[1] or found[2]).lower() if found else "png" if "image" in name.lower() else "md"
            stem = {"unknown": "missing", "chinese": f"{workspace.CHINESE_FOLDER}/笔记 一"}.get(style, "docs/sample")
            # In another format these would be files that a tool may rightly refuse.
            odd = {"empty": "docs/empty", "tricky": workspace.ODD_STEM} if extension in ("md", "txt") else {}
            relative = f"{odd.get(style, stem)}.{extension}"
        return relative if style == "least" else str(self.folder / relative)
