"""Put dummies in the place of secrets, and empty stand-ins in the place of the user's own files."""

import contextlib
import itertools
import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from harness.drivers.homes.host_yaml import CODE
from harness.drivers.homes.places import ProfilePlace
from harness.drivers.homes.pointing import pointed_at
from harness.system.redaction import keep_secret
from harness.system.secret_shapes import find_secrets, secrecy

HOME = "${home}"
STAND_INS = "stand-ins"
# All that stands under these keys counts as secret, whatever its own name.
CARRIERS = ("env", "headers", "cookies", "query")
CARRYING_FLAGS = ("e", "env", "H", "header")
# Under such a name, even a small number or a plain word is the secret, and no size or mode.
PASSWORD = re.compile(r"pass(w|code|phrase|$)|pwd|secret|api_?key|密码|口令|授权码", re.IGNORECASE)
ASSIGNMENT = re.compile(r"(-{0,2}([\w.-]+)(?:=|: ?(?!//)))(.+)", re.DOTALL)
# A mapping under one of these is a row, whose id and module are no secrets.
ROWS = ("", "insert", "plugins")
# A plugin may test how a key begins. Only beginnings that a provider gives to all its keys are kept.
KNOWN_START = re.compile(
    r"(?:Bearer |Basic )?(?:[sprg]s?k[-_]|gh[pousr]_|github_pat_|xox[a-z]-|glpat-|hf_|tvly-|AIza)?"
)
RANDOM = re.compile(r"(?<![A-Za-z0-9])(?=[A-Za-z]*+\d)(?=\d*+[A-Za-z])[A-Za-z0-9]{16,}")
ADDRESS = re.compile(r"\b[a-z][a-z0-9+]*://[^\s\"'`]+")
IN_ADDRESS = re.compile(r"(?<=[?&#])[^=&#]+=([^&#]+)|://([^/@]+)@|/([\w:-]*\d[\w:-]{15,})")
# A database's address may have no scheme, or a slash in its password.
IN_LOGIN = re.compile(r"(?:://[\w.%-]+:(?!\d+/)|\A[\w.-]+:(?=\S+@(?:tcp|unix)\())([^\s@]{1,200})@")
QUOTED = re.compile(r"""(["'`])((?:\\.|(?!\1).)+)\1""", re.DOTALL)
# Not application/json, which stands under `headers`, nor dsh-notes-v2, which stands under `storageKey`.
UNMISTAKABLE = re.compile(r"(?![a-z_./ -]*(v?\d{1,2})?[a-z_./ -]*\Z)(?![A-Za-z_./ -]*\Z)(?!https?://).{8,}", re.DOTALL)
SHORTEST_SECRET_NUMBER = 100_000
_LEFT_OUT = object()


def dummy_of(secret: str) -> str:
    """It has the secret's length and separators, so that it passes a check of the form."""
    start = KNOWN_START.match(secret).end()  # type: ignore[union-attr]
    letters = itertools.cycle("d0")
    rest = re.sub(r"[^-_.:/ \n]+", lambda run: _like(run[0], letters), secret[start:])
    return secret[:start] + rest


def _like(run: str, letters: Iterator[str]) -> str:
    if run.isdecimal():
        return "1" * len(run)
    dummy = "".join(itertools.islice(letters, len(run)))
    return dummy.upper() if run.isupper() else dummy


@dataclass
class Cleaned:
    """`replaced` names the keys that got a dummy or a stand-in, and `bare` is the value without those keys.

    `files` are the stand-ins, by their path under the copy's home.
    """

    value: Any = None
    bare: Any = None
    replaced: list[str] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)


class Cleaner:
    """`marked` are the keys that some plugin marks as secret. Without a `place`, it looks at no path.

    Of the `secrets`, the `certain` ones are known by more than the name above them, so no code has them by chance.
    """

    def __init__(self, place: ProfilePlace | None = None, marked: Collection[str] = ()) -> None:
        self.secrets: set[str] = set()
        self.certain: set[str] = set()
        self._place = place
        self._marked = marked
        self._numbers = itertools.count(1)

    def learn(self, secrets: Iterable[str], *, are_stored: bool = False) -> None:
        """From now on these are replaced wherever they stand, unless they could be an ordinary word or name there."""
        learnt = {keep_secret(each) for each in secrets if UNMISTAKABLE.fullmatch(each)}
        self.secrets |= learnt
        self.certain |= {each for each in learnt if are_stored or RANDOM.search(each) or any(find_secrets(each))}

    def clean(self, value: Any) -> Cleaned:
        cleaned = Cleaned()
        cleaned.value, cleaned.bare = self._walk(value, "", "", cleaned)
        return cleaned

    def text(self, text: str) -> str:
        """With a dummy for each secret that is known, labelled or plain to see."""
        places = [*find_secrets(text), *(match.span() for match in RANDOM.finditer(text))]
        places += [match.span(1) for match in IN_LOGIN.finditer(text)]
        for address in ADDRESS.finditer(text):
            places += [each.span(each.lastindex or 0) for each in IN_ADDRESS.finditer(text, *address.span())]
        for secret in (each for each in self.secrets if each in text):
            places += [match.span() for match in re.finditer(re.escape(secret), text)]
        cleaned = text
        for start, end in sorted(places, key=lambda place: place[1] - place[0]):
            cleaned = cleaned[:start] + dummy_of(text[start:end]) + cleaned[end:]
        return cleaned

    def script(self, code: str) -> str:
        """It must still run, so only the texts in it change."""
        return "\n".join(self._code(line, "", "") for line in code.split("\n"))

    def in_copy(self, text: str) -> str:
        """With each path into the real home led into the copy."""
        if not self._place:
            return text
        for real, copy in ((self._place.folder, f"{HOME}/profiles/web"), (self._place.home, HOME)):
            for folder in {real, real.resolve()}:
                spelling = r"[\\/]+".join(map(re.escape, re.split(r"[\\/]", str(folder))))
                text = re.sub(rf"{spelling}(?![\w.-])", copy, text, flags=re.IGNORECASE)
        return text

    def _walk(self, value: Any, name: str, held: str, cleaned: Cleaned) -> tuple[Any, Any]:
        """Give the value with dummies, and without them. `held` is how sure the names above it are of a secret."""
        if isinstance(value, Mapping) and CODE not in value:
            pairs = {key: (item, item) for key, item in value.items() if name in ROWS and key in ("id", "name")}
            for key, item in (each for each in value.items() if each[0] not in pairs):
                pairs[self.text(key)] = self._walk(item, key, self._held(key, value, held), cleaned)
            bare = {key: pair[1] for key, pair in pairs.items() if pair[1] is not _LEFT_OUT}
            return {key: pair[0] for key, pair in pairs.items()}, bare
        if isinstance(value, list):
            after = zip(["", *value], value, strict=False)
            items = [self._walk(each, name, held or _held_by_flag(flag, each), cleaned) for flag, each in after]
            return [item[0] for item in items], [item[1] for item in items if item[1] is not _LEFT_OUT]
        is_code = isinstance(value, Mapping)
        new = {CODE: self._code(str(value[CODE]), name, held)} if is_code else self._leaf(value, name, held)
        if isinstance(value, str) and name != "command" and held != "sure":
            new = self._stand_in(value, cleaned) or new
        if new == value:
            return value, value
        cleaned.replaced.append(name)
        return new, _LEFT_OUT

    def _held(self, key: str, siblings: Mapping[str, Any], above: str) -> str:
        if key in self._marked or key.lower() in CARRIERS:
            return "sure"
        # A list of variables or headers may be written as {name, value}.
        name = str(siblings.get("name", siblings.get("key", key))) if key == "value" else key
        return "sure" if above == "sure" else secrecy(name) or above

    def _leaf(self, value: Any, name: str, held: str) -> Any:
        is_password = bool(held and (name in self._marked or PASSWORD.search(name)))
        if type(value) is int and (
            is_password or (held == "sure" and value >= SHORTEST_SECRET_NUMBER and value % 1000)
        ):
            self.learn([str(value)])
            return int(dummy_of(str(value)))
        if not isinstance(value, str):
            return value
        if ADDRESS.fullmatch(value) and held:
            scheme, host, rest = re.split(r"(?<=://)(?:[^/]*@)?([^/?#]*)", value, maxsplit=1)
            return self.text(scheme + host) + dummy_of(rest)
        if held == "sure" or is_password or (held and not re.fullmatch(r"[A-Za-z]{0,12}", value)):
            self.learn([value.removeprefix("Bearer ")])
            return dummy_of(value)
        return self.text(self.in_copy(self._inside(value)))

    def _inside(self, text: str) -> str:
        """A text may hold a setting of its own, as --password=x does, or some as JSON."""
        if (given := ASSIGNMENT.fullmatch(text)) and (held := secrecy(given[2])):
            return given[1] + str(self._leaf(given[3], given[2], held))
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(data := json.loads(text), dict | list):
                cleaned = Cleaner(marked=self._marked).clean(data)
                return json.dumps(cleaned.value, ensure_ascii=False) if cleaned.replaced else text
        return text

    def _code(self, code: str, name: str, held: str) -> str:
        def cleaned(quoted: re.Match[str]) -> str:
            is_labelled = any(start < quoted.end() and quoted.start() < end for start, end in find_secrets(code))
            return quoted[1] + str(self._leaf(quoted[2], name, "sure" if is_labelled else held)) + quoted[1]

        return re.sub(
            r"\b[1-9]\d{3,30}\b", lambda digits: str(self._leaf(int(digits[0]), name, held)), QUOTED.sub(cleaned, code)
        )

    def _stand_in(self, text: str, cleaned: Cleaned) -> str:
        """A plugin may read what a setting points at, and show it to the model or the page."""
        if self._place is None or not (found := pointed_at(text)):
            return ""
        name = f"{STAND_INS}/{next(self._numbers)}{self.text(found.suffix)}"
        cleaned.files[name if found.is_file else f"{name}/.keep"] = ""
        return f"{found.before}{HOME}/{name}{self.text(found.after)}"


def _held_by_flag(before: Any, argument: Any) -> str:
    flag = before.lstrip("-") if isinstance(before, str) and before.startswith("-") else ""
    return "sure" if flag in CARRYING_FLAGS and ASSIGNMENT.fullmatch(str(argument)) else secrecy(flag)
