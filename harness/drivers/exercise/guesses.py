"""Commands and routes declare no schema, so their words, paths and fields are read from the plugin's code."""

import re
from collections.abc import Iterable
from typing import Any

from harness.drivers.exercise.values import Style, Values, ends_in, order_of, words_of
from harness.evidence.contribution import Registered

MOST_WORDS = 8
MOST_PATHS = 12
MOST_FIELDS = 40
COMPARED = re.compile(r"""(?:\bcase\s*|[=!]==?\s*)["'`](/?[a-z][\w./-]{0,40})["'`]""")
NOT_A_WORD = {"string", "number", "object", "function", "boolean", "undefined", "error", "success", "text"}
QUERY_FIELD = re.compile(r"""(?:[pP]arams|[qQ]uery)\.get\(\s*["'`]([\w-]+)["'`]""")
HOLDS_BODY = re.compile(
    r"(?<![\w$])([\w$]+)\s*=\s*\(?(?:JSON\.parse\((?:body|raw|Buffer|await)|await\s+[\w.]*(?:[jJ]son|[bB]ody)\w*\(req)"
)
BODY_FIELDS = re.compile(r"\{([^{}]{1,300})\}\s*=\s*\(?\s*(?:await\s+)?[\w.]*(?:body|payload|json)\b", re.IGNORECASE)
STRUCTURE = r"config|setting|option|data|patch|value|state|item|entry|param|arg|request|payload|body"


def command_words(command: Registered) -> list[str]:
    """Its sub-commands: the bare words of its hint, and what its handler compares something with."""
    bare = re.sub(r"<[^<>|]*>", " ", command.hint)
    hinted = re.findall(r"(?<![\w-])-{0,2}[a-z][\w-]*", bare) if "|" in bare or bare != command.hint else []
    words = [word for word in dict.fromkeys([*hinted, *COMPARED.findall(command.source)]) if word not in NOT_A_WORD]
    return sorted(words[:MOST_WORDS], key=order_of)


def paths_under(route: Registered, sources: Iterable[str]) -> list[str]:
    """The route's own path and, for a prefix, those below it that the handler or the plugin's page names."""
    if not route.prefix:
        return [route.name]
    base = route.name.rstrip("/")
    spelled = re.compile(rf"""["'`]{re.escape(base)}/([\w./-]*\w)""")
    below = [tail for source in sources for tail in spelled.findall(source)] if base else []
    below += [word.removeprefix(base).strip("/") for word in COMPARED.findall(route.source) if word not in NOT_A_WORD]
    paths = [f"{base}/{tail}" for tail in dict.fromkeys(below) if tail and ".." not in tail][:MOST_PATHS]
    return [route.name, *sorted(paths, key=order_of), f"{base}/no-such-thing"]


def methods_of(route: Registered) -> list[str]:
    named = [method for method in ("PUT", "PATCH", "DELETE") if method in route.source]
    return [method for method in ("GET", "POST", "PUT", "PATCH", "DELETE") if method in route.methods] or [
        *("GET", "POST", *named)
    ]


def query_names(route: Registered, sources: Iterable[str]) -> list[str]:
    """Those in the handler, or else, as it may leave the work to other functions, those anywhere in the plugin."""
    names = QUERY_FIELD.findall(route.source) or [name for source in sources for name in QUERY_FIELD.findall(source)]
    return list(dict.fromkeys(names))[:MOST_FIELDS]


def body_names(route: Registered, sources: Iterable[str]) -> list[str]:
    names = _body_names(route.source) or [name for source in sources for name in _body_names(source)]
    return list(dict.fromkeys(names))[:MOST_FIELDS]


def _body_names(source: str) -> list[str]:
    listed = [re.match(r"\s*(\w*)", part) for group in BODY_FIELDS.findall(source) for part in group.split(",")]
    holders = "|".join(map(re.escape, ["body", "payload", *HOLDS_BODY.findall(source)]))
    read = re.findall(rf"(?<![\w$])(?:{holders})\??\.([a-zA-Z]\w*)\b(?!\()", source)
    return [*read, *(found[1] for found in listed if found and found[1])]


def field(name: str, style: Style, values: Values, user: str) -> Any:
    """A value of the type that the name suggests."""
    if ends_in(STRUCTURE, name):
        return {}
    if re.search(r"^(is|has|show|use) |(ed|done|force)$", words_of(name)):
        return True
    if ends_in(r"limit|count|offset|page|size|index|port|pid|(max|min)( \w+)?", name):
        return values.number(name, style, user)
    text = values.text(name, style, user=user)
    return [text] if re.search(r"(\w\w[^aiosu]|[iI]d)s$", name) else text
