"""One test's journals and logs, joined by time."""

import heapq
import json
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

MOST_MOMENTS = 300
LONGEST_TEXT = 400
LAST_SECOND = 2**32

Record = dict[str, Any]


class Moment(NamedTuple):
    """`time` is in seconds since the epoch. `file` and `line` say where the whole record is."""

    time: float
    file: str
    line: int
    party: str
    text: str


def timeline(files: Mapping[str, Path], since: float = 0) -> tuple[list[Moment], int]:
    """The last moments before the test ended, and how many earlier ones are left out.

    What is older than the run, such as the rows of a stored session, is no part of it.
    """
    latest: list[Moment] = []
    left_out = 0
    for name, path in files.items():
        for moment in (each for each in _moments(name, path) if each.time >= since):
            heapq.heappush(latest, moment)
            if len(latest) > MOST_MOMENTS:
                heapq.heappop(latest)
                left_out += 1
    return sorted(latest), left_out


def _moments(name: str, path: Path) -> Iterator[Moment]:
    place = PurePosixPath(name)
    if place.suffix not in (".log", ".jsonl"):
        return
    with path.open("rb") as file:
        for number, line in enumerate(file, 1):
            try:
                time, party, text = _read_line(place, line.decode("utf-8", "replace"))
                if text and 0 < time < LAST_SECOND:
                    yield Moment(time, name, number, party, text[:LONGEST_TEXT])
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError):
                continue  # Plugins and engines write some of these lines. The file itself is in the evidence.


def _read_line(place: PurePosixPath, line: str) -> tuple[float, str, str]:
    if place.suffix == ".log":
        stamp, _, text = line.rstrip().partition(" ")
        return datetime.fromisoformat(stamp).timestamp(), place.stem, text
    record = json.loads(line)
    if place.name.startswith("session"):
        return record["time"] / 1000, "log", _session_row(record)
    party, describe = JOURNALS.get(place.stem, (place.stem, _any_record))
    return record["time"], party, describe(record)


def _model_request(record: Record) -> str:
    """The messages stay in the journal: they hold the host's prompts, and all the history each time."""
    who = record.get("party", "host")
    if record.get("purpose") == "title":
        return f"the {who} asks for a title"
    return f"the {who} asks with {len(record.get('schemas', ()))} tools; the model {record.get('outcome', '')}"


def _acp_frame(record: Record) -> str:
    if "message" not in record:
        return _any_record(record)
    message = record["message"]
    kind = message.get("method") or ("error" if "error" in message else "result")
    body = message.get("params", message.get("error", message.get("result")))
    if isinstance(body, dict):
        body = body.get("update") or body
        kind = body.get("sessionUpdate", kind)
        body = {key: value for key, value in body.items() if key not in ("sessionId", "sessionUpdate")}
    return f"{record['sender']}: {kind} {_compact(body)}"


def _session_row(row: Record) -> str:
    kind, data = row["type"], row["data"]
    if kind == "tool/call":
        return f"{kind} {data['name']} {data['arguments']}"
    if kind == "tool/result":
        return f"{kind} {'error ' * bool(data['message'].get('isError'))}{_compact(data.get('error'))}"
    return f"{kind} {_compact(data)}" if kind in ("turn/start", "turn/end", "agent-preset/selected") else ""


def _any_record(record: Record) -> str:
    words = [str(record[key]) for key in ("event", "kind", "text") if key in record]
    rest = {key: value for key, value in record.items() if key not in ("event", "kind", "text", "time", "pid", "ref")}
    return " ".join([*words, _compact(rest)]).strip()


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) if value else ""


JOURNALS: dict[str, tuple[str, Callable[[Record], str]]] = {
    "events": ("test", _any_record),
    "model": ("model", _model_request),
    "acp": ("acp", _acp_frame),
}
