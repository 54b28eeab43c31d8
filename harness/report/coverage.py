"""Coverage in a sentence, and as an lcov file."""

from collections.abc import Iterator, Sequence

import msgspec

from harness.evidence.coverage import CoveredFile

LCOV_NAME = "lcov.info"


class Unentered(msgspec.Struct, frozen=True):
    file: str
    line: int
    name: str


class Coverage(msgspec.Struct, frozen=True):
    """How many functions the plugin's loaded files have, and those that never ran, in the host or in the page."""

    plugin: str
    functions: int
    never_entered: list[Unentered]


def tally(files: Sequence[CoveredFile], plugin: str) -> Coverage:
    missed = [Unentered(file.path, each.line, each.name) for file in files for each in file.never_entered]
    return Coverage(plugin, sum(len(file.functions) for file in files), missed)


def lcov(files: Sequence[CoveredFile], plugin: str) -> str:
    return "".join(f"{line}\n" for file in files for line in _record(file, plugin))


def _record(file: CoveredFile, plugin: str) -> Iterator[str]:
    yield f"TN:{''.join(letter if letter.isalnum() else '_' for letter in plugin)}"
    yield f"SF:{file.path}"
    # The format tells functions apart by name alone.
    names: dict[str, int] = {}
    for function in file.functions:
        name = function.name.replace(",", " ")
        names[name] = names.get(name, 0) + 1
        name += f" {names[name]}" if names[name] > 1 else ""
        yield f"FN:{function.line},{name}"
        yield f"FNDA:{function.runs},{name}"
    yield f"FNF:{len(file.functions)}"
    yield f"FNH:{len(file.functions) - len(file.never_entered)}"
    yield from (f"DA:{line},{runs}" for line, runs in sorted(file.lines.items()))
    yield f"LF:{len(file.lines)}"
    yield f"LH:{sum(runs > 0 for runs in file.lines.values())}"
    yield "end_of_record"
