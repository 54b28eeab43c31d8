"""Which of a plugin's own code ran, by its sources."""

import msgspec


class Function(msgspec.Struct, frozen=True):
    name: str
    line: int
    runs: int


class CoveredFile(msgspec.Struct, frozen=True):
    """`path` is relative to the package. `lines` tells how often each line with a statement ran."""

    path: str
    functions: list[Function]
    lines: dict[int, int]

    @property
    def never_entered(self) -> list[Function]:
        return [function for function in self.functions if not function.runs]
