"""What every journal entry has, and the entries that belong to no one driver."""

import time

import msgspec


class Record(msgspec.Struct, kw_only=True, omit_defaults=True):
    """`time` is in seconds since the epoch. `ref` is the record's place, such as model.jsonl:4, once it is stored."""

    time: float = msgspec.field(default_factory=time.time)
    ref: str = ""


class Event(Record, kw_only=True):
    """Something that the harness did, such as a restart or a prompt."""

    text: str


class Defect(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A known defect of one host or engine build. Only a failure whose message holds `says` counts as this defect."""

    reason: str
    says: str = ""
