"""What `doctor` tells a user of each problem: what goes wrong, why, and what to do."""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from harness.checks.result import Result
from harness.report.model import PAGE_NAME, Report
from harness.report.phrases import listed, phrases, say
from harness.report.tables import Table
from harness.report.terminal import columns, printable

Blamed = Literal["plugin", "setting", "refused", "half installed", "host", "unmet", "damage", "loses"]
Excused = Literal["guard", "dummy", "port", "other host", "unknown", "machine", "once", "unseen"]
Kind = Blamed | Excused | Literal["meant"]
"""Whose a fault is, or why it is nobody's. Each has its words in phrases.yaml."""

LONGEST_ERROR = 240
MOST_ERROR_LINES = 3


@dataclass(frozen=True, kw_only=True)
class Advice:
    """
    error:     the failure as it was seen, without what `result` says of its cause
    culprits:  the plugins and settings without which the fault is gone, in words; `needed` are the rest of its set
    plugin:    the one to switch off, if it is a plugin
    file:      the one to change, and its `line`. For a plugin it is the profile's manifest
    with_it:   the plugins that need what is switched off
    may_need:  those that are switched off, and may be what it waits for
    folder:    that of the report for the author
    host:      the version, if it is not the user's present one
    """

    kind: Kind
    result: Result
    error: str
    culprits: list[str] = field(default_factory=list)
    needed: list[str] = field(default_factory=list)
    detail: str = ""
    plugin: str = ""
    file: Path | None = None
    line: int = 0
    is_confirmed: bool | None = None
    with_it: list[str] = field(default_factory=list)
    may_need: list[str] = field(default_factory=list)
    folder: Path | None = None
    host: str = ""


def doctor_summary(advice: Sequence[Advice], tables: dict[str, Table], report: Report, folder: Path) -> str:
    """The problems come last, where a terminal shows them."""
    problems = [each for each in advice if each.result.verdict == "fail"]
    blocks = ["\n".join([title, *(f"  {line}" for line in columns(rows))]) for title, rows in tables.items()]
    blocks += [say("meant", names=listed(each.culprits), detail=each.detail) for each in advice if each.kind == "meant"]
    unchecked = (each for each in advice if each.result.verdict == "inconclusive")
    blocks += [_block(say("not checked", what=_subject(each)), each) for each in unchecked]
    blocks += [_block(say("problem", number=at, what=_what(each)), each) for at, each in enumerate(problems, 1)]
    outcome = (
        say("problems", count=len(problems)) if problems else say("partly well" if report.exit_code else "all well")
    )
    blocks.append(f"{outcome}\n{say('footer', starts=report.host_starts, file=folder / PAGE_NAME)}")
    return printable("\n" + "\n\n".join(blocks))


def _subject(advice: Advice) -> str:
    return listed(advice.culprits) or _what(advice)


def _what(advice: Advice) -> str:
    keys = (f"what {name}" for name in (advice.result.id, advice.result.id.partition(".")[0], "else"))
    return say(next(key for key in keys if key in phrases()))


def _block(heading: str, advice: Advice) -> str:
    lines = [
        *[say("on host", version=advice.host)] * bool(advice.host),
        *_why(advice),
        *_error(advice),
        *_remedy(advice),
    ]
    lines += [say("with it", names=listed(advice.with_it))] * bool(advice.with_it)
    lines += [say("for author", folder=advice.folder)] * bool(advice.folder)
    return "\n".join([heading, textwrap.indent("\n".join(lines), "  ")])


def _why(advice: Advice) -> Iterator[str]:
    names = listed(advice.culprits) or "DSH"
    if (key := f"why {advice.kind}") in phrases():
        yield say(key, names=names, detail=advice.detail)
    elif advice.kind in ("plugin", "setting"):
        yield say("cause together" if len(advice.culprits) > 1 else "cause", names=names)
        yield from [say("cause needs", names=listed(advice.needed))] * bool(advice.needed)
        yield from [say("may need", names=listed(advice.may_need))] * bool(advice.may_need)
        if advice.is_confirmed is not None:
            gone = advice.plugin or say("setting", place=f"{advice.file and advice.file.name}:{advice.line}")
            yield say("confirmed" if advice.is_confirmed else "unconfirmed", names=gone)


def _error(advice: Advice) -> Iterator[str]:
    lines = (line.strip() for line in advice.error.splitlines() if not line.lstrip().startswith("at "))
    shown = [line[:LONGEST_ERROR] + "…" * (len(line) > LONGEST_ERROR) for line in lines if line]
    yield say("error", text="\n  ".join(shown[:MOST_ERROR_LINES]))


def _remedy(advice: Advice) -> Iterator[str]:
    if advice.result.verdict != "fail" or advice.kind == "unmet":
        return
    if advice.kind in ("host", "loses") or (advice.host and advice.plugin):
        yield say("do wait", name=advice.plugin) if advice.plugin else say("do host")
    elif not advice.plugin:
        yield say("do mend" if advice.kind == "damage" else "do setting", file=advice.file, line=advice.line)
    else:
        yield say(
            {"refused": "do update", "half installed": "do install"}.get(advice.kind, "do switch off"),
            name=advice.plugin,
        )
        yield from [say("do by hand", file=advice.file, name=advice.plugin)] * bool(advice.file)
