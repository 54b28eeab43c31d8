"""How the host's rows came up."""

from dataclasses import dataclass


@dataclass(frozen=True)
class RowState:
    """`phase` is active, failed or pending, or None if the import failed. `reason` is from the host's log."""

    id: str
    module: str
    enabled: bool
    phase: str | None
    reason: str = ""
