"""What to say about a misspelt name."""

import re
from collections.abc import Iterable, Sequence

# Two slips turn a shorter word into many others.
SHORTEST_WITH_TWO_SLIPS = 6
LONGEST_COMPARED = 200


def suggest(word: str, valid: Sequence[str]) -> str:
    near = nearest(word, valid)
    return f"Use one of: {', '.join(valid)}." if near is None else f"Did you mean {near!r}?"


def nearest(word: str, valid: Iterable[str]) -> str | None:
    """The name that is a slip or two of the hand away or, failing that, the only one that has this word in it."""
    if not (typed := _plain(word)) or len(typed) > LONGEST_COMPARED:
        return None
    names = {name: _plain(name) for name in valid}
    slips = {name: _slips(typed, plain) for name, plain in names.items() if abs(len(plain) - len(typed)) <= 2}
    if close := [name for name, count in slips.items() if count <= _most_slips(typed, names[name])]:
        return min(close, key=slips.__getitem__)
    longer = [name for name, plain in names.items() if f" {typed} " in f" {plain} "]
    return longer[0] if len(longer) == 1 else None


def _plain(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name.casefold()).strip()


def _most_slips(one: str, other: str) -> int:
    shorter, longer = sorted(map(len, (one, other)))
    return 2 if shorter >= SHORTEST_WITH_TWO_SLIPS else int(longer > 2)


def _slips(typed: str, meant: str) -> int:
    """How many letters were added, dropped, changed, or swapped with the next."""
    rows = [list(range(len(meant) + 1))]
    for down, letter in enumerate(typed, 1):
        rows.append(row := [down])
        for across, wanted in enumerate(meant, 1):
            ways = [row[-1] + 1, rows[-2][across] + 1, rows[-2][across - 1] + (letter != wanted)]
            if down > 1 and across > 1 and (typed[down - 2], letter) == (wanted, meant[across - 2]):
                ways.append(rows[-3][across - 2] + 1)
            row.append(min(ways))
    return rows[-1][-1]
