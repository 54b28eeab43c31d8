"""What can be read from a running DSH without changing it."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PresetState:
    """`broken` is the host's reason, if the preset cannot be mounted."""

    id: str
    broken: str = ""


@dataclass(frozen=True)
class ExportStatus:
    """`reason` is the host's, for a cold session. For a live one, `rows` holds the lines of its log instead."""

    session: str
    status: int
    reason: str = ""
    rows: tuple[bytes, ...] = ()
