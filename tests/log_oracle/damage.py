"""Hypothesis strategies that damage a log's rows, fields, lines and frames."""

import copy
import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import PurePath
from random import Random
from typing import Any

import zstandard
from hypothesis import HealthCheck, Phase, assume, given, seed, settings
from hypothesis import strategies as st

from harness.session_log import SessionLog
from harness.session_log.header import home_folder
from harness.session_log.values import Row, as_text
from tests.log_oracle.numbering import renumbered

_ODD_VALUES: list[Any] = [None, True, False, 0, 1, 2, -1, 1.0, 1.5, 2**53]
_ODD_VALUES += ["", "x", "中文", "\ud83d", [], [0], [None], {}]
_RARE_FIELDS: Row = {
    "ignorable": True,
    "surfaceOp": "append",
    "sourceEventSeqs": [0],
    "error": {"name": "Error", "code": "FAILED"},
    "isError": True,
    "inherited": True,
    "system": "Be brief.",
    "kind": "plugin",
    "deferLoading": True,
    "extra": 1,
}
_ODD_LINES = [b"", b"{", b"null", b"[]", b"7", b'{"type":"turn/end"}', b"\xff\xfe", b"NaN"]


@dataclass
class Case:
    """A stored log, its place under a DSH home, and what was done to it."""

    session_id: str
    place: PurePath
    damage: list[str]
    stored: bytes = field(repr=False)


class _Vocabulary:
    """The values that each field has anywhere in the logs. A plausible wrong value gets past the shallow rules."""

    def __init__(self, logs: Sequence[SessionLog]) -> None:
        self._values: dict[str, dict[str, Any]] = defaultdict(dict)
        self._collect([log.header for log in logs] + [row for log in logs for row in log.rows])
        self._collect([_RARE_FIELDS, {"type": "example/note"}, {"kind": "plugin:example"}])

    def _collect(self, value: Any) -> None:
        if type(value) is list:
            for item in value:
                self._collect(item)
        elif type(value) is dict:
            for name, item in value.items():
                if len(self._values[name]) < 100:
                    self._values[name].setdefault(json.dumps(item), item)
                if name != "parameters":
                    self._collect(item)

    def names(self) -> list[str]:
        return list(self._values)

    def values(self, name: str) -> list[Any]:
        return list(self._values.get(name, {}).values()) or _ODD_VALUES


class _Damager:
    def __init__(self, random: Random, log: SessionLog, vocabulary: _Vocabulary) -> None:
        self._random = random
        self._vocabulary = vocabulary
        self.header, self.rows = copy.deepcopy(log.header), list(log.rows)
        self.notes: list[str] = []

    def _some_row(self) -> int:
        """A type first and then a row of it, so that rare types get their share."""
        types = [as_text(row.get("type")) for row in self.rows]
        wanted = self._random.choice(sorted(set(types)))
        return self._random.choice([index for index, kind in enumerate(types) if kind == wanted])

    def _note(self, index: int, action: str) -> None:
        self.notes.append(f"line {index + 2} ({self.rows[index].get('type')}): {action}")

    def drop(self) -> None:
        index, count = self._some_row(), self._random.choice([1, 1, 1, 2, 5])
        self._note(index, f"drop {count}")
        del self.rows[index : index + count]

    def repeat(self) -> None:
        index = self._some_row()
        target = self._near(index)
        self._note(index, f"repeat at line {target + 2}")
        self.rows.insert(target, self.rows[index])

    def move(self) -> None:
        index = self._some_row()
        target = self._near(index)
        self._note(index, f"move to line {target + 2}")
        self.rows.insert(target, self.rows.pop(index))

    def _near(self, index: int) -> int:
        reach = self._random.choice([1, 3, len(self.rows)])
        return self._random.randint(max(0, index - reach), min(len(self.rows), index + reach))

    def stop(self) -> None:
        index = self._some_row()
        self._note(index, "drop all after it")
        del self.rows[index + 1 :]

    def edit_row(self) -> None:
        index = self._some_row()
        row = copy.deepcopy(self.rows[index])
        inside = type(row.get("data")) is dict and self._random.random() < 0.75
        self._note(index, self._edit(row["data"], "data") if inside else self._edit(row, "row"))
        self.rows[index] = row

    def edit_header(self) -> None:
        self.notes.append(self._edit(self.header, "header"))

    def _edit(self, holder: Any, path: str) -> str:
        random, is_object = self._random, type(holder) is dict
        if not holder or random.random() < 0.12:
            name = random.choice(random.choice([list(_RARE_FIELDS), self._vocabulary.names()]))
            value = self._value(name, None)
            holder.update({name: value}) if is_object else holder.append(value)
            return f"add {path}.{name if is_object else len(holder) - 1} = {value!a:.80}"
        key = random.choice(list(holder) if is_object else range(len(holder)))
        if type(holder[key]) in (dict, list) and key != "parameters" and random.random() < 0.75:
            return self._edit(holder[key], f"{path}.{key}")
        if random.random() < 0.35:
            del holder[key]
            return f"remove {path}.{key}"
        holder[key] = self._value(str(key), holder[key])
        return f"set {path}.{key} = {holder[key]!a:.80}"

    def _value(self, name: str, old: Any) -> Any:
        choices = [_ODD_VALUES, self._vocabulary.values(name)]
        if type(old) is int:
            choices.append([old - 1, old + 1, float(old), str(old)])
        return copy.deepcopy(self._random.choice(self._random.choice(choices)))

    def store(self, fault: str) -> bytes:
        random = self._random
        lines = [json.dumps(row, separators=(",", ":")).encode() + b"\n" for row in [self.header, *self.rows]]
        # Faults near the end matter most: the host forgives some of them there.
        index = random.randrange(random.choice([0, max(0, len(lines) - 4)]), len(lines))
        if fault == "odd line":
            lines.insert(index, random.choice([*_ODD_LINES, lines[index][:30]]) + b"\n")
        elif fault == "no last newline":
            lines[-1] = lines[-1][:-1]
        text = b"".join(lines)
        ends = [len(b"".join(lines[:count])) for count in random.sample(range(len(lines)), len(lines) // 6)]
        cuts = {0, len(lines[0]), *ends, len(text)}
        if fault == "header not alone":
            cuts.remove(len(lines[0]))
        elif fault == "frames cut rows":
            cuts.update(random.randrange(len(text)) for _ in range(3))
        compressor = zstandard.ZstdCompressor(write_checksum=fault != "no checksums", write_content_size=False)
        frames = [compressor.compress(text[start:end]) for start, end in pairwise(sorted(cuts | {0, len(text)}))]
        if fault == "empty frame":
            frames.insert(random.randint(0, len(frames)), compressor.compress(b""))
        stored = bytearray(b"".join(frames))
        if fault == "torn":
            del stored[-random.randint(1, random.choice([4, len(frames[-1]), len(stored)])) :]
        elif fault == "flipped bit":
            stored[random.randrange(len(stored))] ^= 1 << random.randrange(8)
        elif fault == "trailing bytes":
            stored += random.choice([b"\0", b"\0" * 64, b"\n", lines[-1], frames[-1][:9]])
        elif fault == "not packed":
            stored = bytearray(text)
        return bytes(stored)


_ROW_DAMAGE = ["edit_row"] * 9 + ["drop", "repeat", "move"] * 2 + ["stop", "edit_header"]
_STORAGE_DAMAGE = ["torn"] * 4 + ["odd line"] * 2
_STORAGE_DAMAGE += ["no last newline", "header not alone", "frames cut rows", "no checksums", "empty frame"]
_STORAGE_DAMAGE += ["flipped bit", "trailing bytes", "not packed"]


def _place_of(log: SessionLog) -> PurePath:
    version = log.header["version"]
    name = f"session.v{version}.jsonl.zstd" if version else "session.jsonl.zstd"
    return home_folder(log.header["id"], log.header.get("cwd")) / name


def intact(log: SessionLog) -> Case:
    return _damage(log, [], "", Random(0), _Vocabulary([]))


def damaged(logs: Sequence[SessionLog], count: int, run_seed: int) -> list[Case]:
    """`count` different logs. Each has at most three faults, so none needs shrinking."""
    cases: dict[bytes, Case] = {}

    @seed(run_seed)
    @settings(
        max_examples=count, phases=[Phase.generate], database=None, deadline=None, suppress_health_check=[*HealthCheck]
    )
    @given(_damaged(logs, _Vocabulary(logs)))
    def collect(case: Case) -> None:
        assume(cases.setdefault(case.stored, case) is case)

    collect()
    return list(cases.values())


@st.composite
def _damaged(draw: st.DrawFn, logs: Sequence[SessionLog], vocabulary: _Vocabulary) -> Case:
    index = draw(st.integers(0, len(logs) - 1))
    storage = draw(st.sampled_from([""] * 40 + _STORAGE_DAMAGE))
    actions = draw(st.lists(st.sampled_from(_ROW_DAMAGE), min_size=0 if storage else 1, max_size=2))
    # Hypothesis favours small numbers and reuses choices, which would pick the same few rows again and again.
    random = Random(repr([index, storage, actions, draw(st.binary(min_size=8, max_size=8))]))
    return _damage(logs[index], actions, storage, random, vocabulary)


def _damage(log: SessionLog, actions: Sequence[str], storage: str, random: Random, vocabulary: _Vocabulary) -> Case:
    damager = _Damager(random, log, vocabulary)
    for action in actions:
        if damager.rows:
            getattr(damager, action)()
        if action in ("drop", "repeat", "move") and random.random() < 0.75:
            damager.rows = renumbered(damager.rows)
            damager.notes.append("renumber")
    stored = damager.store(storage)
    return Case(log.header["id"], _place_of(log), [*damager.notes, *filter(None, [storage])], stored)
