"""Turn what the trials record into observations: calls, visits, the inventory and the requests to the model."""

import contextlib
import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from harness.checks.changes.noise import skeleton
from harness.checks.result import essence
from harness.evidence.behaviour import LAYOUT, LISTED, LOOK, Observation, Occasion, Play
from harness.evidence.calls import Call
from harness.evidence.contribution import Registered
from harness.evidence.guard import Outside
from harness.evidence.model import ModelRequest
from harness.evidence.page import Sent
from harness.evidence.plugin_host import Baseline
from harness.evidence.screen import Look, Moment, Visit
from harness.system.redaction import MASK, redact, redact_values

START = "start"
MOST_LINES = 1500
LONGEST_NAME = 30
# Moving code moves these.
STACK_FRAME = re.compile(r"(?m)^\s+at .*:\d+:\d+\)?$\n?")
SESSION_ID = re.compile(r"session-[0-9a-f]{8}-[0-9a-f-]{27}")
NAMED_BY_THEIR_LINE = ("timer", "watcher")
# The client adds these by itself.
UNCHOSEN_HEADERS = {"host", "content-length", "connection", "accept-encoding", "accept-language", "sec-fetch-mode"}


class Notebook:
    """Fills in `play`, with no secret. `places` maps each folder or address of this one host to its placeholder."""

    def __init__(self, places: Mapping[str, str]) -> None:
        self.play = Play()
        self._places = sorted(places.items(), key=lambda each: -len(each[0]))
        self._occasion = ""

    def begin(self, key: str, label: str = "", picture: str = "", **facts: Any) -> None:
        """What is added from now on was seen on this occasion."""
        self._occasion = self.portable(key)
        self.play.occasions[self._occasion] = Occasion(self.portable(label), picture, **facts)

    def portable(self, text: str) -> str:
        for place, name in self._places:
            text = text.replace(place, name)
        return redact(SESSION_ID.sub("${session}", STACK_FRAME.sub("", text)))

    def add(self, kind: str, name: str, what: str, value: Any, **options: Any) -> None:
        lines = self.portable("\n".join(lines_of(value))).splitlines()
        if rest := lines[MOST_LINES:]:
            lines[MOST_LINES:] = [f"(further lines, with the checksum 0{_digest(rest)})"]
        if lines or what == LISTED:
            seen = Observation(kind, self.portable(name), what, self._occasion, "\n".join(lines), **options)
            self.play.observations.append(seen)

    def add_listed(self, listed: Iterable[Registered]) -> None:
        for each in listed:
            if each.kind in NAMED_BY_THEIR_LINE:
                self.add(each.kind, "of its own", LISTED, "")
                continue
            self.add(each.kind, each.label, LISTED, each.description)
            self.add(each.kind, each.label, "description", "\n".join(filter(None, [each.description, each.hint])))
            self.add(each.kind, each.label, "schema", each.schema or "", is_set=True)
            self.add(each.kind, each.label, "methods", "\n".join(each.methods), is_set=True)

    def add_call(self, key: str, label: str, call: Call, asked: Sequence[ModelRequest]) -> None:
        """`asked` is what the plugin itself asked the model meanwhile."""
        kind, answer, condition = call.input.kind, call.answer, call.input.condition
        name = "of its own" if kind in NAMED_BY_THEIR_LINE else label
        self.begin(
            key, f"{call.shown}, with its service giving: {condition}" if condition else call.shown, doing="called"
        )
        outcome = f"HTTP {answer.status}" if answer.status else "" if answer.outcome == "answered" else answer.outcome
        # The log of a host that has ended is not the plugin's answer.
        text = "" if answer.outcome in ("crashed", "froze") else answer.text
        body = text if kind == "tool" or answer.value is None else answer.value
        self.add(kind, name, "answer", "\n".join([*[f"({outcome})"] * bool(outcome), *lines_of(body)]))
        self.add(kind, name, "content type", answer.content_type, follows=("answer",))
        if kind == "tool" and answer.value not in (None, text):
            self.add(kind, name, "data for run_code", answer.value, follows=("answer",))
        self.add(kind, name, "requests sent out", "\n".join(_sent_out(call.outside)), is_set=True)
        said = [text for request in asked for text in (request.system, *(each.text for each in request.messages))]
        self.add(kind, name, "question to the model", "\n".join(filter(None, said)))

    def add_request(self, request: ModelRequest, bare: ModelRequest | None, told: Iterable[str], own: set[str]) -> None:
        """What the plugin adds to the request of the `bare` host, or takes from it.

        The texts that are `told` and the `own` tools are observed under their contributions.
        """
        usual, lines = _said(bare) if bare else [], _said(request)
        known = {_wording(line) for text in (*usual, *told) for line in text.splitlines()}
        self.add("model", "request", "text", "\n".join(line for line in lines if _wording(line) not in known))
        present = set(map(_wording, lines))
        cut = (line for line in usual if _wording(line) not in present and self.portable(line) == line)
        self.add("model", "request", "cuts from the host's prompt", "\n".join(map(_wording, cut)), is_set=True)
        hosts = {each.name: each.description for each in (bare.schemas if bare else ())}
        offered = {each.name: each.description for each in request.schemas}
        tools = [f"{name} is not offered" for name in hosts.keys() - offered.keys()]
        tools += [f"{name}: {text}" for name, text in offered.items() if name not in own and hosts.get(name) != text]
        self.add("model", "request", "other tools", "\n".join(sorted(tools)), is_set=True)

    def add_visit(self, visit: Visit, picture_of: Callable[[str], bytes]) -> None:
        key, where = "|".join(["visit", *map(str, visit.key)]), f"{visit.where()} {visit.when}"
        texts = [each.text for moment in visit.moments for each in moment.texts]
        shows_secret = any(redact(text) != text for text in texts)

        def picture(moment: Moment, theme: str = "light") -> str:
            if shows_secret or not (visit.mounted or visit.drawn) or not (name := moment.pictures.get(theme)):
                return ""
            self.play.pictures[name] = picture_of(name)
            return name

        self.begin(key, where, picture(visit.arrival), doing="reached", screen=visit.screen)
        for entry in dict.fromkeys(
            [*(each.entry for each in visit.arrival.texts), *(each.entry for each in visit.controls)]
        ):
            controls = [each for each in visit.controls if each.entry == entry]
            self.add(*_slot(entry), "controls", "\n".join(f"{each.role} {each.name}" for each in controls))
            labels = {each.label for each in controls}
            own = [each.text for each in visit.arrival.texts if each.entry == entry and each.text not in labels]
            self.add(*_slot(entry), "text", "\n".join(own))
        self._add_requests(visit, visit.arrival, key)
        for theme, entries in visit.looks.items():
            for entry, looks in entries.items():
                self._add_looks(entry, looks, f"{key}|{theme}", f"{where}, {theme}", picture(visit.arrival, theme))
        self._add_uses(visit, key, picture)

    def _add_looks(self, entry: str, looks: Sequence[Look], key: str, where: str, picture: str) -> None:
        words = [" ".join(self.portable(each.words).split()) for each in looks]
        names = [repr(each[:LONGEST_NAME]) if each else "box" for each in words]
        paints = (f"{name}: {each.paint}" for name, each in zip(names, looks, strict=True))
        self.begin(key, where, picture)
        self.add(*_slot(entry), LOOK, "\n".join(paints), is_set=True, follows=("text", "controls"))
        # Other words take other room, so places are compared only where the words are the same.
        places = (f"{name}: {each.place}" for name, each in zip(names, looks, strict=True))
        self.begin(f"{key}|{entry}|{_digest(sorted(words))}", where, picture)
        self.add(*_slot(entry), LAYOUT, "\n".join(places), is_set=True, follows=("text", "controls", LOOK))

    def _add_uses(self, visit: Visit, key: str, picture: Callable[[Moment], str]) -> None:
        group, counts = f"{key}|used", Counter[str]()
        if visit.has_used_controls:
            pictures = [name for moment in visit.moments if (name := picture(moment))]
            label = f"{visit.where()}, as its controls are used"
            self.begin(group, label, pictures[-1] if pictures else "", doing="used", screen=visit.screen)
        if visit.has_used_controls and (visit.shortfall or visit.lost):
            self.play.gaps.append(f"some controls of the screen {visit.screen}: {visit.shortfall or visit.lost}")
        for use in visit.uses if visit.has_used_controls else ():
            counts[action := essence(f"{use.control.entry} {use.gesture} {use.control.name}")] += 1
            self.begin(f"{group}|{action}|{counts[action]}")
            options: dict[str, Any] = {"is_set": True, "group": group, "follows": ("text", "controls")}
            for entry in dict.fromkeys(each.entry for each in use.texts):
                shown = "\n".join(each.text for each in use.texts if each.entry == entry)
                self.add(*_slot(entry), "text after use", shown, **options)
            effect = f"{use.action} {'has an' if use.changes else 'has no'} effect" * (use.gesture == "click")
            self.add(*_slot(use.control.entry), "effect of its controls", effect, is_set=True, group=group)
            self._add_requests(visit, use, key)

    def _add_requests(self, visit: Visit, moment: Moment, group: str) -> None:
        own = (each for each in moment.requests if each.is_from_script or not each.is_to_host)
        lines = [line for each in own for line in _request_lines(each)]
        self.add("screen", visit.screen, "requests sent out", "\n".join(lines), is_set=True, group=group)


def of_bare_host(baseline: Baseline, places: Mapping[str, str]) -> Play:
    """It is played only once, so its texts are taken without their numbers."""
    notebook = Notebook(places)
    notebook.begin(START)
    for name, run in baseline.presets.items():
        notebook.add("preset", name, LISTED, "")
        notebook.add("preset", name, "tools", "\n".join(sorted(run.tools or ())), is_set=True)
    if request := baseline.request:
        for tool in request.schemas:
            notebook.add("tool", tool.name, LISTED, tool.description)
            notebook.add("tool", tool.name, "description", tool.description)
            notebook.add("tool", tool.name, "schema", tool.parameters or "", is_set=True)
        notebook.add("model", "request", "text", _wording(notebook.portable("\n".join(_said(request)))), is_set=True)
    return notebook.play


def lines_of(value: Any) -> list[str]:
    """A text as it is. Data, also as the text of JSON, has a line for each value, whatever the order of its keys."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        with contextlib.suppress(ValueError, RecursionError):
            return lines_of(json.loads(value))
    return value.splitlines() if isinstance(value, str) else list(_leaves(redact_values(value), ""))


def _leaves(value: Any, path: str) -> Iterator[str]:
    if isinstance(value, dict) and value:
        # Keys that are ids stay in the order in which they were made.
        for key in sorted(value, key=lambda key: "" if any(map(str.isdigit, str(key))) else str(key)):
            yield from _leaves(value[key], f"{path}/{key}" if path else str(key))
    elif isinstance(value, list) and value:
        for item in value:
            yield from _leaves(item, f"{path}[]")
    elif isinstance(value, str) and "\n" in value:
        yield from (f"{path}: {line}" for line in STACK_FRAME.sub("", value).splitlines())
    else:
        text = f'"{value}"' if isinstance(value, str) and value != MASK else json.dumps(value, ensure_ascii=False)
        yield f"{path}: {text}" if path else text


def _sent_out(outside: Sequence[Outside]) -> Iterator[str]:
    requested = {each.target for each in outside if each.kind == "request"}
    for each in outside:
        if each.kind == "request":
            yield from _request_lines(Sent(method=each.method, url=each.url, headers=each.headers, body=each.body))
        elif each.kind == "program" or (each.kind == "connection" and each.target not in requested):
            yield each.what


def _request_lines(sent: Sent) -> Iterator[str]:
    yield f"{sent.method} {sent.url}"
    headers = {name.lower(): text for name, text in sent.headers.items() if name.lower() not in UNCHOSEN_HEADERS}
    yield from (f"header {line}" for line in (lines_of(headers) if headers else ()))
    yield from (f"body {line}" for line in lines_of(sent.body or ""))


def _wording(text: str) -> str:
    """Without any number, id or time, as the bare host's request may be days old."""
    return essence(skeleton(text))


def _said(request: ModelRequest) -> list[str]:
    texts = [request.system, *(each.text for each in request.messages if each.role in ("system", "user"))]
    return [line for text in texts for line in text.splitlines() if line.strip()]


def _slot(entry: str) -> tuple[str, str]:
    return ("slot", entry) if entry else ("screen", "outside the slots")


def _digest(lines: Sequence[str]) -> str:
    return hashlib.sha256("\n".join(lines).encode("utf-8", "replace")).hexdigest()[:10]
