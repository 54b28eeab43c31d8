"""Tell whether two hosts with different plugins show the same fault.

A finding's cause is not enough for that. One result may list several rows, a crash quotes whatever else was printed,
and of two plugins that want one name, either may come second.
"""

import re
from collections.abc import Iterator

from harness.checks.guarded import HOST_DIED
from harness.checks.result import Result, cause_of, essence

# How the host and its page refuse a name that is taken.
CLASH = re.compile(
    r'\w+ "[^"\n]+"(?= is already (?:registered|declared)| has been registered| already has a registration)'
    r'|slot "[^"\n]+" already has an entry[\w ]+"[^"\n]+"|duplicate [\w ]+ "[^"\n]+"'
)
ROW = re.compile(r"^row (\S+) \((.*?)(?=^row \S+ \(|^\d+ more rows|\Z)", re.MULTILINE | re.DOTALL)
PAGE_ENTRY = re.compile(r"(?<!\\)[@\w][\w./-]*: (?:import failed|failed|pending \(.*?\))")
PAGE_ERROR = re.compile(r"^page\.jsonl:\d+: (.*)", re.MULTILINE)
ERROR = re.compile(r"\b\w*Error\b.*")
LAST_WORD = re.compile(r"^dsh: .*", re.MULTILINE)


def marks_of(result: Result) -> list[str]:
    """One or more for each fault that a result holds. The first stands for the fault that it is mainly about."""
    if result.ok:
        return []
    known = [*clashes_in(result), *[cause_of(result)] * bool(result.source), *_listed(result)]
    return list(dict.fromkeys(known)) or [_headline(result)]


def clashes_in(result: Result) -> list[str]:
    """Each name that was wanted twice, as in `tool "note_add"`."""
    return CLASH.findall(result.message)


def _listed(result: Result) -> Iterator[str]:
    yield from (f"{result.id} {name}" for name in result.missing)
    yield from (
        f"row {row} {essence(why.strip())}" for row, why in ROW.findall(result.message) if not CLASH.search(why)
    )
    if result.id.startswith("page.") and not clashes_in(result):
        entries = PAGE_ENTRY.findall(result.message.replace("\\n", "\n"))
        yield from entries or map(essence, PAGE_ERROR.findall(result.message))


def _headline(result: Result) -> str:
    first, _, rest = result.message.partition("\n")
    if HOST_DIED not in first:
        return f"{result.id} {essence(first)}"
    # Which step meets the end of the host is a matter of timing.
    said = ERROR.search(rest) or LAST_WORD.search(rest)
    return f"{HOST_DIED} {essence(said[0]) if said else ''}"
