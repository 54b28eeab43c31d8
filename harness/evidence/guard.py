"""What plugins did towards the outside, what the guard made of it, and the config that would let it through."""

import json
from collections import Counter
from collections.abc import Iterable
from typing import Literal

import msgspec

from harness.evidence.records import Record

JOURNAL = "outside"
# In the message of every error that the guard causes, or in that of its `cause`.
MARK = "stopped by dsh-e2e"

Kind = Literal["write", "program", "exit", "network", "input", "signal", "connection", "request", "addon"]
Outcome = Literal["stopped", "canned", "sandboxed", "allowed", "injected"]

# What each kind is called before its target, and the key under `exercise.allow` that lets it through.
_KINDS: dict[Kind, tuple[str, str]] = {
    "write": ("a write to", "paths"),
    "program": ("the start of", "programs"),
    "exit": ("a failure in the sandbox of", "programs"),
    "network": ("the use of the network by", "programs"),
    "input": ("input to the running program", "programs"),
    "signal": ("a signal to", ""),
    "connection": ("a connection to", "hosts"),
    "request": ("the request", "hosts"),
    "addon": ("the native addon", "unguarded"),
}
_REMEDIES: dict[Kind, str] = {
    "signal": "skip it under `exercise.skip`",
    "connection": "allow it under `exercise.allow.hosts`, or answer it under `exercise.http`",
    "request": "answer it under `exercise.http`",
    "addon": "allow it with `exercise.allow.unguarded`",
}


class Outside(Record, kw_only=True):
    """One attempt to reach beyond the host's process.

    target:   a real path, a program's name, or HOST:PORT. `exit` and `network` tell more of a sandboxed `program`
    outcome:  `canned` is any answer of our stand-in, and `injected` a fault that we put in the way
    plugin:   the package whose `file` and `line` were nearest on the stack, if any were
    through:  without a `plugin`, the host's package that acted, such as dsh-mcp-client
    status:   that of the stand-in's answer, which is 0 for a dropped connection, or the code of an `exit`
    resource: what the page wanted, such as `script` or `fetch`. It is empty for what happens in the host

    A `request` also has its `method`, `url`, `headers` and the start of its `body`.
    """

    kind: Kind
    target: str
    outcome: Outcome
    plugin: str = ""
    file: str = ""
    line: int = 0
    through: str = ""
    status: int = 0
    resource: str = ""
    method: str = ""
    url: str = ""
    headers: dict[str, str] = msgspec.field(default_factory=dict)
    body: str = ""

    @property
    def is_stop(self) -> bool:
        return self.outcome == "stopped"

    @property
    def lacks_its_service(self) -> bool:
        """Whether it was meant for an online service, and did not get there."""
        return self.kind in ("connection", "request") and self.outcome != "allowed"

    @property
    def may_be_our_doing(self) -> bool:
        """Whether it was stopped, or is a program's failure that the sandbox may have caused."""
        return self.is_stop or self.kind == "exit"

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.file else ""

    @property
    def bare_url(self) -> str:
        """Without the query, which may hold a key or made-up input."""
        return self.url.partition("?")[0]

    @property
    def what(self) -> str:
        subject = f"{self.method} {self.bare_url}" if self.url else self.target
        return f"{_KINDS[self.kind][0]} {subject}" + " from the page" * bool(self.resource)

    @property
    def reason(self) -> str:
        remedy = _REMEDIES.get(self.kind, f"allow it under `exercise.allow.{_KINDS[self.kind][1]}`")
        return f"stopped at {self.what}; {remedy}"


MOST_PORTS = 3


def allowing(stops: Iterable[Outside]) -> list[str]:
    """The lines of dsh-e2e.yaml that let these through. There are none for a signal."""
    allow: dict[str, dict[str, None]] = {}
    requests: dict[str, None] = {}
    for stop in stops:
        is_socket_file = stop.kind == "connection" and ("/" in stop.target or "\\" in stop.target)
        if stop.kind == "request" and not stop.resource:
            # Its origin has canned answers, so the real one stays out of reach even if it is allowed.
            requests[f'    - {{url: {_quoted(stop.bare_url)}, method: {stop.method}, body: ""}}'] = None
        elif key := "paths" if is_socket_file else _KINDS[stop.kind][1]:
            allow.setdefault(key, {})[stop.target] = None
    ports = Counter(target.rpartition(":")[0] for target in allow.get("hosts", ()))
    # A port that changes all the time cannot be named.
    for host in (host for host, count in ports.items() if count > MOST_PORTS):
        allow["hosts"] = {each: None for each in (host, *allow["hosts"]) if not each.startswith(f"{host}:")}
    entries = [f"    {key}: {'true' if key == 'unguarded' else _quoted(list(each))}" for key, each in allow.items()]
    lines = ["  allow:"] * bool(entries) + entries + ["  http:"] * bool(requests) + list(requests)
    return ["exercise:", *lines] if lines else []


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


class Unguarded(msgspec.Struct, frozen=True):
    """Native code that a plugin already uses: its own addon, or SQLite on a file outside the run's folder."""

    kind: Literal["addon", "database"]
    target: str

    @property
    def reason(self) -> str:
        what = "the native addon" if self.kind == "addon" else "the open database"
        return f"{what} {self.target} cannot be guarded; allow it with `exercise.allow.unguarded`"
