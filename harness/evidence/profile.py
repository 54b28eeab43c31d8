"""What is seen of a user's profile, in its files and in a host that runs it."""

from typing import NamedTuple

import msgspec


class Damage(NamedTuple):
    """What is wrong with a file, which is named from the home. `line` is 0 if it has none."""

    file: str
    line: int
    problem: str

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class ServiceNeed(msgspec.Struct, frozen=True):
    """A service without which a plugin's row does not start. `provider` is empty for the host, and None for nobody."""

    plugin: str
    row: str
    service: str
    provider: str | None = None
