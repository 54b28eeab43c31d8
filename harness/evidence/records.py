"""What every journal entry has, and the entries that belong to no one driver."""

import time
from dataclasses import dataclass

import msgspec
from packaging.version import Version

from harness.system.errors import Owner


class Record(msgspec.Struct, kw_only=True, omit_defaults=True):
    """`time` is in seconds since the epoch. `ref` is the record's place, such as model.jsonl:4, once it is stored."""

    time: float = msgspec.field(default_factory=time.time)
    ref: str = ""


class Event(Record, kw_only=True):
    """Something that the harness did, such as a restart or a prompt."""

    text: str


@dataclass(frozen=True)
class Defect:
    """A failure that is known, of a host, an engine or a plugin. It is strict: one that no longer shows is a failure.

    says:    only a failure whose check id or message holds this counts as the defect
    race:    it depends on timing, so a run that does not show it is no sign of a fix
    builds:  the host versions that have it. Without any, all do
    """

    reason: str
    says: str = ""
    race: bool = False
    builds: tuple[str, ...] = ()
    blame: Owner | None = None
    link: str | None = None

    def is_in(self, version: str) -> bool:
        return not self.builds or Version(version) in map(Version, self.builds)
