"""List what differs between the plays of an old version and those of a new one, with one line for each change."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import msgspec

from harness.checks.changes.noise import TOKEN, Change, Noise, disagreements, skeleton
from harness.evidence.behaviour import LAYOUT, LISTED, LOOK, Difference, Example, Observation, Play

MOST_EXAMPLES = 3
MANY_LISTS = 3
MOST_LINES = 6
LONGEST_LINE = 400
CONTEXT = 120
# Changes whose first lines agree in so many characters are taken to be of one kind.
FAMILY = 8
MOST_TELLING_LINES = 40

Aspect = tuple[str, str, str]
Signature = frozenset[tuple[str, str]]


@dataclass
class Compared:
    """`gaps` say what could not be compared. It `may_be_the_clock` if some line has changed in a number."""

    differences: list[Difference] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    may_be_the_clock: bool = False


def compare(olds: Sequence[Play], news: Sequence[Play], versions: Sequence[tuple[str, str]] = ()) -> Compared:
    """A difference is what every new play does and no old play does.

    `versions` are the old and the new number of each thing whose version is known to differ.
    """
    plays, compared = [*olds, *news], Compared()
    shared = [key for key in olds[0].occasions if all(key in play.occasions for play in plays)]
    tables = [_table(play, set(shared)) for play in plays]
    samples = {each.aspect: each for play in plays for each in play.observations}
    old_tables, new_tables = tables[: len(olds)], tables[len(olds) :]
    compared.differences, unshared = _came_or_went(samples, old_tables, new_tables)
    found: dict[Aspect, list[tuple[str, Change]]] = {}
    for aspect, sample in samples.items():
        if aspect[:2] in unshared or aspect[2] == LISTED:
            continue
        occasions = dict.fromkeys(key for table in tables for key in table[aspect])
        lines = {key: [table[aspect].get(key, []) for table in tables] for key in occasions}
        changes, is_hidden = _changes(sample, lines, len(olds), versions)
        found |= {aspect: changes} if changes else {}
        compared.gaps += [f"the {aspect[2]} of {aspect[0]} {aspect[1]}, as no part of it is the same twice"] * is_hidden
    alike: dict[object, list[Difference]] = defaultdict(list)
    for aspect, changes in found.items():
        if any((*aspect[:2], what) in found for what in samples[aspect].follows):
            continue
        for is_reordered in (False, True):
            if some := [each for each in changes if each[1].is_reordered == is_reordered]:
                difference, signature = _difference(aspect, some, olds[0], news[0])
                alike[difference.kind, difference.what, signature].append(difference)
                is_text = not (is_reordered or aspect[2] in (LOOK, LAYOUT))
                compared.may_be_the_clock |= is_text and any(map(_is_in_numbers, signature))
    compared.differences += map(_joined, alike.values())
    compared.gaps += _unplayed(plays, {each.kind for each in compared.differences})
    compared.gaps = list(dict.fromkeys([*compared.gaps, *(gap for play in plays for gap in play.gaps)]))
    return compared


Table = dict[Aspect, dict[str, list[str]]]


def _table(play: Play, shared: set[str]) -> Table:
    table: Table = defaultdict(dict)
    for each in (each for each in play.observations if each.occasion in shared):
        key = each.group or each.occasion
        lines = [*table[each.aspect].get(key, []), *each.text.splitlines()]
        table[each.aspect][key] = list(dict.fromkeys(lines)) if each.is_set else lines
    return table


def _came_or_went(
    samples: dict[Aspect, Observation], olds: Sequence[Table], news: Sequence[Table]
) -> tuple[list[Difference], set[tuple[str, str]]]:
    """With all the contributions that some play lacks. Nothing more is said of those."""
    differences, unshared = [], set()
    for kind, name, what in (aspect for aspect in samples if aspect[2] == LISTED):
        before, after = ({bool(table[kind, name, what]) for table in side} for side in (olds, news))
        if False in before | after:
            unshared.add((kind, name))
        text = _shown(samples[kind, name, what].text.splitlines() or [f"{kind} {name}"], [])
        if (before, after) == ({True}, {False}):
            differences.append(Difference(kind=kind, name=name, what="removed", before=text))
        elif (before, after) == ({False}, {True}):
            differences.append(Difference(kind=kind, name=name, what="added", after=text))
    return sorted(differences, key=lambda each: each.what != "removed"), unshared


def _changes(
    sample: Observation, lines: dict[str, list[list[str]]], olds: int, versions: Sequence[tuple[str, str]]
) -> tuple[list[tuple[str, Change]], bool]:
    """`lines` has those of each play for each occasion, the `olds` first. Also say whether noise hides them all."""
    if sample.margin:
        return [(key, moved) for key, each in lines.items() if (moved := _moved(each, olds, sample.margin))], False
    noise, changes = Noise(order_varies=sample.is_set), []
    for plays in lines.values():
        noise.learn(plays[:olds])
    # The old plays may agree on an order by chance, but hardly on that of many different lists.
    shuffled = {frozenset(map(skeleton, plays[0])) for plays in lines.values() if _is_shuffled(plays[olds:])}
    noise.order_varies |= 0 < len(shuffled) < MANY_LISTS
    for key, plays in lines.items():
        first, *others = (
            noise.changes(old, _as_old(new, old, versions)) for old in plays[:olds] for new in plays[olds:]
        )
        kinds = [{each.is_reordered for each in seen} for seen in others]
        changes += [(key, each) for each in first if all(each.is_reordered in seen for seen in kinds)]
    return changes, bool(lines) and not changes and all(_is_hidden(noise, plays[:olds]) for plays in lines.values())


def _is_shuffled(plays: Sequence[list[str]]) -> bool:
    (noise := Noise()).learn(plays)
    return noise.order_varies


def _is_hidden(noise: Noise, plays: Sequence[list[str]]) -> bool:
    return plays[0] != plays[-1] and noise.hides(plays[0])


def _as_old(new: list[str], old: list[str], versions: Sequence[tuple[str, str]]) -> list[str]:
    """A line that the old play does not have as it stands gets the old numbers of the versions that it names."""
    known, whole = set(old), "\n".join(old)
    for before, after in (pair for pair in versions if pair[0] in whole):
        number = re.compile(rf"(?<![\d.]){re.escape(after)}(?!\.?\d)")
        new = [line if line in known else number.sub(before, line) for line in new]
    return new


def _moved(plays: Sequence[list[str]], olds: int, margin: float) -> Change | None:
    if not all(plays):
        return None
    numbers = [float(lines[0].split()[0]) for lines in plays]
    before, after = numbers[:olds], numbers[olds:]
    return Change(plays[0], plays[olds]) if max(min(after) - max(before), min(before) - max(after)) >= margin else None


def _signature(change: Change) -> Signature:
    """The words that went and came, which are the same wherever one change shows."""
    went, came = change.went[:MOST_TELLING_LINES], change.came[:MOST_TELLING_LINES]
    if len(went) != len(came) or change.is_reordered:
        return frozenset([("\n".join(went), "\n".join(came))])
    return frozenset(
        ("".join(tokens[start:end]), other)
        for tokens, line in zip(map(TOKEN.findall, went), came, strict=True)
        for start, end, other in disagreements(tokens, TOKEN.findall(line))
    )


def _is_in_numbers(words: tuple[str, str]) -> bool:
    return all(any(map(str.isdigit, each)) for each in words)


def _difference(
    aspect: Aspect, changes: Sequence[tuple[str, Change]], old: Play, new: Play
) -> tuple[Difference, Signature]:
    """Each example shows something that the earlier ones do not. Those that begin in other words come first."""
    (kind, name, what), examples, told = aspect, list[Example](), set[tuple[str, str]]()
    simplest = sorted(changes, key=lambda each: len(old.occasions[each[0]].label))
    families = defaultdict(list)
    for key, change in simplest:
        families[tuple(skeleton("".join(lines[:1]))[:FAMILY] for lines in (change.went, change.came))].append(
            (key, change)
        )
    for key, change in (*(each[0] for each in sorted(families.values(), key=len, reverse=True)), *simplest):
        if len(examples) < MOST_EXAMPLES and not (signature := _signature(change)) <= told:
            told |= signature
            pictures = tuple(play.occasions[key].picture for play in (old, new))
            sides = _shown(change.went, change.came), _shown(change.came, change.went)
            examples.append(Example(old.occasions[key].label, *sides, pictures if all(pictures) else ()))
    difference = Difference(
        kind=kind,
        name=name,
        what=f"order of the {what}" if changes[0][1].is_reordered else what,
        before="\n".join(filter(None, (each.before for each in examples))),
        after="\n".join(filter(None, (each.after for each in examples))),
        count=len(changes),
        examples=tuple(examples),
    )
    return difference, frozenset(told)


def _shown(lines: Sequence[str], others: Sequence[str]) -> str:
    """A long line is cut around the place where it leaves its counterpart."""
    shown = []
    for at, line in enumerate(lines[:MOST_LINES]):
        other = others[at] if at < len(others) and len(line) > LONGEST_LINE else ""
        same = next((place for place, pair in enumerate(zip(line, other, strict=False)) if len(set(pair)) > 1), None)
        start = max(0, (min(len(line), len(other)) if same is None else same) - CONTEXT)
        cut = "…" * bool(start) + line[start : start + LONGEST_LINE] + "…" * (len(line) > start + LONGEST_LINE)
        shown.append(cut if cut.strip() else "(an empty line)")
    return "\n".join(shown + [f"(and {len(lines) - MOST_LINES} more lines)"] * (len(lines) > MOST_LINES))


def _joined(alike: Sequence[Difference]) -> Difference:
    """The same words have changed in each of these contributions."""
    names, count = ", ".join(each.name for each in alike), sum(each.count for each in alike)
    return msgspec.structs.replace(alike[0], name=names, count=count)


def _unplayed(plays: Sequence[Play], changed_kinds: set[str]) -> Iterator[str]:
    """The screens that some play did not reach or use, unless a change of the slots explains that."""
    for doing in ("reached", "used") if "slot" not in changed_kinds else ():
        screens = [{each.screen for each in play.occasions.values() if each.doing == doing} for play in plays]
        uneven = sorted(set.union(*screens) - set.intersection(*screens))
        yield from (f"the screen {each}, which was not {doing} in every play" for each in uneven)
