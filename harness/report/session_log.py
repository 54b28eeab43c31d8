"""A judged session log, as text and as JSON."""

import re
from bisect import bisect
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from msgspec.json import encode

from harness.session_log import LoggedCall, LoggedTurn
from harness.session_log.events import BY_COMMAND, LoggedEvent
from harness.session_log.findings import Finding
from harness.session_log.header import CURRENT_FORMAT
from harness.session_log.home import BREAKS_THE_LIST
from harness.session_log.judgement import EXCERPT, Judgement
from harness.session_log.search import Match
from harness.session_log.values import as_text
from harness.system.redaction import redact_and_learn

T = TypeVar("T")
SHOWN_AT_EACH_END = 25
TURNS_IN_A_PIECE = 100
WIDTH = 90


def as_json(name: str, judgement: Judgement, not_judged: str | None, matches: Sequence[Match] = ()) -> Iterator[str]:
    """One JSON object, in pieces."""
    header, turns = judgement.header, judgement.turns
    facts = {
        "path": name,
        "opens": None if not_judged else judgement.opens,
        "refusal": judgement.refusal,
        "warnings": judgement.warnings,
        "not_judged": not_judged,
        "id": as_text(header.get("id")) or None,
        "format": _format(judgement),
        "parent": as_text(header.get("parentSession")) or None,
        "cwd": as_text(header.get("cwd")) or None,
        "rows": judgement.rows,
        "preset": judgement.preset,
        "created_with_preset": as_text(header.get("agentPreset")) or None,
        "tools": _tools(judgement),
        "origin": as_text(header.get("origin")) or None,
        "events": judgement.events,
        "matches": matches,
    }
    yield encode(facts).decode()[:-1] + ',"turns":['
    for start in range(0, len(turns), TURNS_IN_A_PIECE):
        yield ("," if start else "") + encode(turns[start : start + TURNS_IN_A_PIECE]).decode()[1:-1]
    yield "]}"


def in_full(name: str, judgement: Judgement) -> Iterator[str]:
    header, tools = {key: as_text(value) for key, value in judgement.header.items()}, _tools(judgement)
    created_with = header.get("agentPreset", "")
    switched = f" (created with {_short(created_with)})" if created_with not in ("", judgement.preset) else ""
    yield name
    yield f"  session  {_short(header.get('id') or 'unknown')}, format {_format(judgement)}"
    if "parentSession" in header:
        role = "a subagent" if header.get("origin") == "subagent" else "a fork"
        yield f"           {role} of {_short(header['parentSession'])}"
    yield f"  cwd      {_short(header.get('cwd', 'none'), EXCERPT)}"
    yield f"  preset   {_short(judgement.preset or 'none')}{switched}"
    if tools is None:
        yield "  tools    no request to the host's model is logged"
    else:
        yield f"  tools    {len(tools)}: {' '.join(map(_short, tools))}"
    yield f"  rows     {judgement.rows}"
    yield from _course(judgement)
    yield from verdict(judgement)


def in_brief(name: str, judgement: Judgement) -> Iterator[str]:
    turns = judgement.turns
    last = f"turn {turns[-1].number} {_short(turns[-1].ending or 'open')}" if turns else "no turn"
    facts = f"preset {_short(judgement.preset or 'none')}, {last}"
    yield f"{'ok     ' if judgement.opens else 'REFUSED'}  {name}  ({facts})"
    yield from (f"       {line}" for line in _findings(judgement))


def found(matches: Iterable[Match]) -> Iterator[str]:
    yield from (f"         line {match.line}, {_short(match.row_type)}: {_one_line(match.text)}" for match in matches)


def verdict(judgement: Judgement) -> Iterator[str]:
    if judgement.refusal:
        yield "REFUSED: the host will not open this log"
    else:
        old = _format(judgement) != CURRENT_FORMAT
        yield "ok: the host will open this log" + (f", as format {CURRENT_FORMAT}" if old else "")
    yield from _findings(judgement)


def fault(finding: Finding) -> Iterator[str]:
    yield f"  {_one_line(str(finding))}"
    yield f"  likely writer: {_one_line(finding.writer or 'unknown')}"
    if finding.rule in BREAKS_THE_LIST:
        yield "  in a home, this log also makes the list of all sessions fail"


def _findings(judgement: Judgement) -> Iterator[str]:
    if judgement.refusal:
        yield from fault(judgement.refusal)
    yield from (f"  warning: {_one_line(str(warning))}" for warning in judgement.warnings)


def _format(judgement: Judgement) -> int | None:
    return version if type(version := judgement.header.get("version")) is int else None


def _tools(judgement: Judgement) -> tuple[str, ...] | None:
    return judgement.turns[-1].tools if judgement.turns else None


def _course(judgement: Judgement) -> Iterator[str]:
    """Commands and their compactions stand between the turns, and all other events among a turn's calls."""
    starts = [turn.line for turn in judgement.turns]
    between: list[LoggedTurn | LoggedEvent] = [*judgement.turns]
    within: dict[int, list[LoggedEvent]] = {}
    for event in judgement.events:
        begun = bisect(starts, event.line)
        if event.kind == "command" or event.name == BY_COMMAND or not begun:
            between.append(event)
        else:
            within.setdefault(starts[begun - 1], []).append(event)

    def show(item: LoggedTurn | LoggedEvent) -> Iterator[str]:
        return _turn(item, within.get(item.line, [])) if isinstance(item, LoggedTurn) else _event(item, "  ")

    yield from _abridged(sorted(between, key=lambda item: item.line), show, "  ... {} more turns; --json has them all")


def _event(event: LoggedEvent, indent: str) -> Iterator[str]:
    name = {"command": f"/{event.name}", "subagent": f"{event.id} {event.name}"}.get(event.kind, event.name)
    yield f"{indent}{event.kind} {_short(f'{name} {event.input}')}  (line {event.line})"
    if event.kind != "subagent":
        result = f": {_short(event.result)}" if event.result else ""
        yield f"{indent}       -> {_short(event.outcome or 'open')}{result}"


def _turn(turn: LoggedTurn, events: list[LoggedEvent]) -> Iterator[str]:
    def show(item: LoggedCall | LoggedEvent) -> Iterator[str]:
        return _call(item) if isinstance(item, LoggedCall) else _event(item, "    ")

    error = f": {_short(turn.error)}" if turn.error else ""
    yield f"  turn {turn.number}, line {turn.line}: {_short(turn.ending or 'open')}{error}"
    if turn.started_by and not turn.prompts:
        yield f"    from   {_short(turn.started_by)}"
    yield from _abridged(turn.prompts, lambda text: [f"    user   {_short(text)}"], "    ... {} more prompts")
    happened: list[LoggedCall | LoggedEvent] = [*turn.calls, *events]
    yield from _abridged(sorted(happened, key=lambda item: item.line), show, "    ... {} more calls")
    if turn.text:
        yield f"    reply  {_short(turn.text)}"


def _call(call: LoggedCall, indent: str = "    ") -> Iterator[str]:
    kind = "mcp " if call.name.startswith("mcp__") else "tool"
    yield f"{indent}{kind}   {_short(call.name)} {_short(call.arguments)}  (line {call.line})"
    yield from _abridged(call.nested, lambda nested: _call(nested, indent + "  "), indent + "  ... {} more calls")
    if call.result is None:
        yield f"{indent}       -> no result"
    else:
        error = f"error {_short(call.error_code or '')}".strip() + ": " if call.is_error else ""
        yield f"{indent}       -> {error}{_short(call.result)}  (line {call.result_line})"


def _abridged(items: Sequence[T], show: Callable[[T], Iterable[str]], gap: str) -> Iterator[str]:
    hidden = max(0, len(items) - 2 * SHOWN_AT_EACH_END)
    for item in items[:SHOWN_AT_EACH_END]:
        yield from show(item)
    if hidden:
        yield gap.format(hidden)
    for item in items[SHOWN_AT_EACH_END + hidden :]:
        yield from show(item)


def _short(value: str, width: int = WIDTH) -> str:
    text = _one_line(redact_and_learn(value[: 2 * EXCERPT]))
    return text if len(text) <= width else f"{text[: width - 3]}..."


def _one_line(text: str) -> str:
    """A log's text must not pass for a line of ours."""
    return re.sub(r"\s+", " ", text).strip()
