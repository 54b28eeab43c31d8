"""Keep made-up calls from doing harm. It guards against accidents, not attacks.

The work is done in the host, by js/host/guard/, which every observed host loads. We speak to it through files in the
rig's folder, so any Guard of one rig will do, and a guard that is on stays on across a restart.
"""

import contextlib
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

import msgspec
import psutil
from pydantic import AfterValidator, Field, ValidationInfo

from harness.drivers.host import canned
from harness.drivers.host.instance import Instance
from harness.evidence.guard import Stopped, Unguarded
from harness.session_log.values import well_formed
from harness.system.documents import Section
from harness.system.errors import Unavailable
from harness.system.files import user_path

# In the message of every error that the guard causes, or in that of its `cause`.
MARK = "stopped by dsh-e2e"
RULES = "rules.jsonl"


def _host(given: str) -> str:
    parts = urlsplit(given if "//" in given else f"//{given}")
    if not parts.hostname or "*" in given or parts.path.strip("/"):
        raise ValueError(f"{given!r} must be a host, such as api.example.com or localhost:11434")
    return canned.address(parts.hostname, parts.port)


def _path(given: str, info: ValidationInfo) -> str:
    folder: Path = info.context["folder"] if info.context else Path()
    try:
        return str((folder / user_path(given.replace("\\", "/"))).resolve())
    except RuntimeError as error:
        raise ValueError(f"{given!r} is no path on this machine: {error}") from error


def _program(given: str) -> str:
    name = given.replace("\\", "/").rpartition("/")[2].lower()
    return name[:-4] if name.endswith((".exe", ".cmd", ".bat", ".com")) else name


class Allowed(Section):
    programs: list[Annotated[str, AfterValidator(_program)]] = Field(default_factory=list)
    """Names of programs that the plugin may start and use, such as git. What they then do is not guarded."""
    hosts: list[Annotated[str, AfterValidator(_host)]] = Field(default_factory=list)
    """Where it may connect: a host, or host:port."""
    paths: list[Annotated[str, Field(min_length=1), AfterValidator(_path)]] = Field(default_factory=list)
    """Folders, files and sockets that it may write, relative to this file."""
    unguarded: bool = False
    """Call the plugin even if it uses native code, which cannot be guarded."""


class GuardKeys(Section):
    allow: Allowed = Field(default_factory=Allowed)
    """What made-up calls may do outside the run's own folder and servers."""
    http: list[canned.CannedAnswer] = Field(default_factory=list)
    """Canned answers, so that the plugin's online paths run with no network."""


class Guard:
    def __init__(self, instance: Instance, keys: GuardKeys | None = None) -> None:
        self._instance = instance
        self._keys = keys or GuardKeys()
        self._folder = instance.home.guard
        self._canned_ports: dict[str, int] = {}

    @contextlib.asynccontextmanager
    async def on(self) -> AsyncIterator[None]:
        await self.switch_on()
        try:
            yield
        finally:
            self.switch_off()

    async def switch_on(self) -> None:
        """Best left on from the first made-up call to the last, since a call may act after it has returned."""
        if not any(self._folder.glob("ready-*")):
            cause = f"the guard did not load in dsh {self._instance.build.name}, so made-up calls could do harm"
            raise Unavailable("host.guard", cause, "use --quick, or a host that takes NODE_OPTIONS")
        await self._serve_canned_answers()
        allow = self._keys.allow
        listening = [own for own in psutil.Process().net_connections("tcp") if own.status == psutil.CONN_LISTEN]
        rules = allow.model_dump() | {
            # The run's own engines and witnesses start through this Python.
            "programs": [*allow.programs, sys.executable],
            # A system may not tell whose a socket is, and no turn runs without the model.
            "ports": [self._instance.model_port, *self._canned_ports.values(), *(own.laddr.port for own in listening)],
            "canned": self._canned_ports,
        }
        line = msgspec.json.encode(rules) + b"\n"
        if not self.is_on:
            self._write(RULES, line)
        elif not (self._folder / RULES).read_bytes().endswith(line):
            # Windows cannot replace a file that the host is reading, so the last whole line counts.
            with (self._folder / RULES).open("ab") as file:
                file.write(line)

    def switch_off(self) -> None:
        (self._folder / RULES).unlink(missing_ok=True)

    @property
    def is_on(self) -> bool:
        return (self._folder / RULES).exists()

    @property
    def has_stopped(self) -> bool:
        """Whether `stopped` would give anything."""
        return any(self._folder.glob("stopped-*"))

    def stopped(self) -> list[Stopped]:
        """What was stopped since this was last asked, oldest first, each thing once."""
        found = []
        for record in sorted(self._folder.glob("stopped-*"), key=lambda path: path.stat().st_mtime_ns):
            found.append(msgspec.json.decode(well_formed(record.read_bytes()), type=Stopped))
            record.unlink()
        return list(dict.fromkeys(found))

    def unguarded(self) -> list[Unguarded]:
        """Why no made-up call may be made, if there is a reason that the config does not allow."""
        records = [] if self._keys.allow.unguarded else sorted(self._folder.glob("unguarded-*"))
        return [msgspec.json.decode(well_formed(record.read_bytes()), type=Unguarded) for record in records]

    async def _serve_canned_answers(self) -> None:
        def unanswered(request: str) -> None:
            self._write(f"stopped-{hash(request):x}", msgspec.json.encode(Stopped("request", request)))

        for origin in {answer.origin for answer in self._keys.http} - self._canned_ports.keys():
            server = await canned.serve([answer for answer in self._keys.http if answer.origin == origin], unanswered)
            self._instance.cleanup.push_async_callback(server.cleanup)
            self._canned_ports[origin] = server.addresses[0][1]

    def _write(self, name: str, content: bytes) -> None:
        draft = self._folder / "draft"
        draft.write_bytes(content)
        draft.replace(self._folder / name)
