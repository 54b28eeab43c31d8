"""Write progress to a terminal, below which a few lines are redrawn in place."""

import shutil
from collections.abc import Callable

from harness.report.terminal import printable, width_of

ERASE_LINE_ABOVE = "\x1b[1A\x1b[2K"


class LiveLines:
    """Where the output is no terminal, only the lasting lines are written."""

    def __init__(self, write: Callable[[str], None], *, is_terminal: bool) -> None:
        self._write = write
        self._is_terminal = is_terminal
        self._lines: dict[str, str] = {}

    def show(self, text: str) -> None:
        self._redraw(len(self._lines), printable(text) + "\n")

    def set(self, key: str, text: str | None) -> None:
        if not self._is_terminal:
            return
        drawn = len(self._lines)
        if text is None:
            self._lines.pop(key, None)
        else:
            self._lines[key] = _fitted(printable(text).replace("\n", " "))
        self._redraw(drawn, "")

    def clear(self) -> None:
        for key in list(self._lines):
            self.set(key, None)

    def _redraw(self, drawn: int, lasting: str) -> None:
        self._write(ERASE_LINE_ABOVE * drawn + lasting + "".join(f"{line}\n" for line in self._lines.values()))


def _fitted(line: str) -> str:
    """One that wraps could not be erased."""
    room = shutil.get_terminal_size().columns - 1
    line = line[:room]
    while width_of(line) > room:
        line = line[:-1]
    return line
