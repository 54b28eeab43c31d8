"""Number rows afresh, so that dropping or moving one reaches a rule other than the one about gaps."""

from typing import Any

from harness.session_log.values import Row, as_list, as_object

# The fields that hold seqs, at any depth below them.
_IN_ROW = ("sourceEventSeqs", "surfaceOp")
_IN_DATA = ("messageSeqs", "shadowedRange", "shadowedSeqs", "sourceEventSeq", "throughSeq", "headerSeq")


def renumbered(rows: list[Row]) -> list[Row]:
    new_seqs: dict[int, int] = {}
    result, seq = [], 0
    for row in rows:
        data = as_object(row.get("data"))
        key = "seq0" if "seq0" in row else "seq"
        count = len(as_list(data.get("texts") or data.get("args"))) if key == "seq0" else 1
        if type(old := row.get(key)) is int:
            new_seqs.update({old + offset: seq + offset for offset in range(count)})
        row = _follow(row, _IN_ROW, new_seqs) | {key: seq}
        result.append(row | {"data": _follow(data, _IN_DATA, new_seqs)} if data else row)
        seq += count
    return result


def _follow(holder: Row, names: tuple[str, ...], new_seqs: dict[int, int]) -> Row:
    def moved(value: Any) -> Any:
        if type(value) is list:
            return [moved(item) for item in value]
        if type(value) is dict:
            return {name: moved(item) for name, item in value.items()}
        return new_seqs.get(value, value) if type(value) is int else value

    return {name: moved(value) if name in names else value for name, value in holder.items()}
