"""The texts that a plugin's author wrote: the strings in its code, and the shipped files that it has read."""

from pathlib import Path

from harness.drivers.exercise.literals import Literals
from harness.drivers.host import observer
from harness.drivers.rig import Rig

LARGEST_FILE = 2 << 20


class Wording:
    """Calling it gives the texts. The code is parsed only then."""

    def __init__(self, literals: Literals) -> None:
        self.literals = literals
        self._files: dict[str, str] = {}
        self._joined: str | None = None

    def __call__(self) -> str:
        if self._joined is None:
            self._joined = "\n".join([self.literals.wording, *self._files.values()])
        return self._joined

    async def learn_files(self, rig: Rig) -> None:
        names = await observer.ask(rig, "filesRead", list[str]) if rig.running else None
        for path in (Path(name) for name in names or () if name not in self._files):
            if path.is_file() and path.stat().st_size <= LARGEST_FILE:
                self._files[str(path)], self._joined = path.read_text("utf-8", "replace"), None
