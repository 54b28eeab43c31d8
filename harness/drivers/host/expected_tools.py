"""The tools that each shipped preset should have: one file of names for each host version, platform and preset."""

import sys
from collections.abc import Iterable
from pathlib import Path

from harness.system.files import read_text
from harness.system.paths import FIXTURES

SHIPPED = FIXTURES / "expected"
LARGEST_LIST = 1 << 20
OWN_FOLDER = "dsh-e2e-expected"


class ExpectedTools:
    """A project's own lists, in dsh-e2e-expected/, come before those that we ship."""

    def __init__(self, project: Path, version: str, preset: str) -> None:
        place = Path(version, sys.platform, f"{preset}.txt")
        self._shipped = SHIPPED / place
        self._own = self._shipped if project.resolve() == FIXTURES.parent else project / OWN_FOLDER / place

    def read(self) -> list[str] | None:
        path = self._own if self._own.is_file() else self._shipped
        if not path.exists():
            return None
        lines = read_text(path, LARGEST_LIST).splitlines()
        return [name for line in lines if (name := line.partition("#")[0].strip())]

    def write(self, names: Iterable[str]) -> Path:
        self._own.parent.mkdir(parents=True, exist_ok=True)
        self._own.write_text("".join(f"{name}\n" for name in sorted(names)), encoding="utf-8", newline="\n")
        return self._own
