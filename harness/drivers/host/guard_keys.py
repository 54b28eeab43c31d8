"""The keys with which an author tells the guard what to let through."""

from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, ValidationInfo

from harness.drivers.host.canned import CannedAnswer
from harness.drivers.host.stand_in import address
from harness.system.documents import Section
from harness.system.files import user_path


def _host(given: str) -> str:
    parts = urlsplit(given if "//" in given else f"//{given}")
    if not parts.hostname or "*" in given or parts.path.strip("/"):
        raise ValueError(f"{given!r} must be a host, such as api.example.com or localhost:11434")
    return address(parts.hostname, parts.port)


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
    """The programs that the plugin may start outside the sandbox, such as `docker`. What they do is not guarded."""
    hosts: list[Annotated[str, AfterValidator(_host)]] = Field(default_factory=list)
    """Where the plugin may connect. Give each as a host name, or as `host:port`."""
    paths: list[Annotated[str, Field(min_length=1), AfterValidator(_path)]] = Field(default_factory=list)
    """The folders, files and sockets that the plugin may write to, relative to this file."""
    unguarded: bool = False
    """Call the plugin even if it uses native code, which cannot be guarded."""


class GuardKeys(Section):
    allow: Allowed = Field(default_factory=Allowed)
    """What the guard lets the plugin do outside the run's own folder and servers."""
    http: list[CannedAnswer] = Field(default_factory=list)
    """Answers that the plugin gets in the place of an online service's. The first that fits a request is sent."""
