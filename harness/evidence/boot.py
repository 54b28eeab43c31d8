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

    def is_of(self, package: str | None) -> bool:
        """Whether it runs that package's code."""
        return bool(package) and f"{self.module}/".startswith(f"{package}/")
