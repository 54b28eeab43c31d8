"""Learn from several plays of the same code what differs by itself, and tell that from a change.

A value that varied once is taken to vary wherever the same aspect has such a value between the same words. That covers
the occasions on which two plays agree by chance.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher

# A time or an id is one token, so that the parts of it which happened to agree go with the rest.
TOKEN = re.compile(r"[A-Za-z0-9_]+(?:[-:.][A-Za-z0-9_]+)*|\s+|.", re.DOTALL)
WITH_DIGIT = re.compile(r"[-:.\w]*\d[-:.\w]*", re.ASCII)
NUMBER = re.compile(r"\d[-:.\dTZ]*")
LONGEST_SMALL_NUMBER = 4
# How JavaScript writes a value that is missing.
NO_VALUES = ("", "undefined", "null", "NaN")
# Aligning two lines takes the square of their length.
MOST_ALIGNED_TOKENS = 600

Lines = Sequence[str]
Surroundings = tuple[str, str, str]


@dataclass(frozen=True)
class Gap:
    """What stands where the plays disagreed. A number stays a number, one word stays one word, and an id is there."""

    is_number: bool
    is_one_word: bool

    def admits(self, text: str) -> bool:
        if self.is_one_word and text in NO_VALUES:
            return False
        return (not self.is_number or any(map(str.isdigit, text))) and not (self.is_one_word and " " in text)


@dataclass(frozen=True)
class Pattern:
    """A line whose `fixed` texts have a gap between each two. It `is_optional` if some play did not have it."""

    line: str
    fixed: tuple[str, ...]
    gaps: tuple[Gap, ...] = ()
    is_optional: bool = False

    def fits(self, line: str) -> bool:
        if not self.gaps:
            return line == self.line
        first, *middle, last = self.fixed
        at, end = len(first), len(line) - len(last)
        if not (line.startswith(first) and line.endswith(last) and at <= end):
            return False
        for gap, text in zip(self.gaps, middle, strict=False):
            if (found := line.find(text, at, end)) < 0 or not gap.admits(line[at:found]):
                return False
            at = found + len(text)
        return self.gaps[-1].admits(line[at:end])


@dataclass(frozen=True)
class Change:
    """The lines that went and came. If it `is_reordered`, these are the same lines, from the first that moved."""

    went: list[str]
    came: list[str]
    is_reordered: bool = False


@dataclass
class Noise:
    """That of one aspect. `learn` takes all its occasions, before `changes` is asked about any."""

    order_varies: bool = False
    _places: set[Surroundings] = field(default_factory=set)
    _spans: dict[str, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    _optional: set[str] = field(default_factory=set)
    _patterns: dict[str, Pattern] = field(default_factory=dict)

    def learn(self, plays: Sequence[Lines]) -> None:
        first, *others = plays
        for other in (each for each in others if each != first):
            if sorted(first) == sorted(other):
                self.order_varies = True
                continue
            pairs, unpaired = _paired(first, other)
            self._optional.update(unpaired)
            self.order_varies |= not unpaired and pairs != sorted(pairs, key=lambda pair: pair[1])
            for left, right in ((first[at], other[to]) for at, to in pairs if first[at] != other[to]):
                self._learn_line(left, right)
                self._learn_line(right, left)

    def changes(self, old: Lines, new: Lines) -> list[Change]:
        """At most one of the lines, and one of their order."""
        patterns = [self._pattern(line) for line in old] if old != new else []
        if old == new or (len(old) == len(new) and all(map(Pattern.fits, patterns, new))):
            return []
        pairs = _matched(patterns, new)
        matched = set(pairs.values())
        went = [each.line for at, each in enumerate(patterns) if at not in pairs and not each.is_optional]
        optional = [self._pattern(line) for line in self._optional]
        came = [line for at, line in enumerate(new) if at not in matched and not any(p.fits(line) for p in optional)]
        if not len(old) == len(new) == len(pairs):
            # Of lines that look alike, nobody can tell which one went.
            counts = [Counter(map(skeleton, lines)) for lines in (old, new)]
            pairs = {
                at: to for at, to in pairs.items() if counts[0][skeleton(old[at])] == counts[1][skeleton(new[to])] == 1
            }
        before, after = sorted(pairs), sorted(pairs.values())
        start = next((n for n, at in enumerate(before) if not patterns[at].fits(new[after[n]])), None)
        changes = [Change(went, came)] if went or came else []
        if start is not None and not self.order_varies:
            changes.append(Change([old[at] for at in before[start:]], [new[at] for at in after[start:]], True))
        return changes

    def hides(self, lines: Lines) -> bool:
        """Whether nothing of these lines is left to compare."""
        return bool(lines) and not any(_is_word(text) for line in lines for text in self._pattern(line).fixed)

    def _learn_line(self, line: str, other: str) -> None:
        tokens = TOKEN.findall(line)
        for start, end, counterpart in disagreements(tokens, TOKEN.findall(other)):
            # What only the other line has makes the token beside it a gap.
            start = max(0, start - 1) if start == end else start
            for at in range(start, min(max(end, start + 1), len(tokens))):
                self._spans[line][at] = f"{self._spans[line].get(at, '')}\0{counterpart}"
                if _is_word(tokens[at]):
                    self._places.add(_surroundings(tokens, at))

    def _pattern(self, line: str) -> Pattern:
        if line not in self._patterns:
            tokens = TOKEN.findall(line) if self._places or line in self._spans else []
            varying = {
                at: "" for at, each in enumerate(tokens) if _is_word(each) and _surroundings(tokens, at) in self._places
            }
            fixed, gaps = _with_gaps(tokens, varying | self._spans.get(line, {}))
            self._patterns[line] = Pattern(line, fixed if gaps else (line,), gaps, line in self._optional)
        return self._patterns[line]


def disagreements(left: Lines, right: Lines) -> Iterator[tuple[int, int, str]]:
    """Each range of the left tokens that the right ones do not have, with the text that stands in its place."""
    if len(left) == len(right) and list(map(skeleton, left)) == list(map(skeleton, right)):
        yield from ((at, at + 1, right[at]) for at in range(len(left)) if left[at] != right[at])
        return
    matcher = SequenceMatcher(None, left, right, autojunk=len(right) > MOST_ALIGNED_TOKENS)
    for operation, start, end, other_start, other_end in matcher.get_opcodes():
        if operation != "equal":
            yield start, end, "".join(right[other_start:other_end])


def _is_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def skeleton(text: str) -> str:
    """The same for texts that differ only in their numbers and ids."""
    return WITH_DIGIT.sub("0", text) if any(map(str.isdigit, text)) else text


def _surroundings(tokens: Lines, at: int) -> Surroundings:
    """The words on both sides of a token, and its kind. A token with no digit is a kind of its own."""

    def side(places: Iterable[int]) -> str:
        seen = []
        for place in places:
            seen.append(skeleton(tokens[place]))
            if _is_word(tokens[place]):
                break
        return "".join(seen)

    token = tokens[at]
    is_small = len(token.partition(".")[0]) <= LONGEST_SMALL_NUMBER
    kind = token if skeleton(token) != "0" else "0" if is_small else "00"
    return side(range(at - 1, -1, -1)), kind, side(range(at + 1, len(tokens)))


def _with_gaps(tokens: Lines, varying: dict[int, str]) -> tuple[tuple[str, ...], tuple[Gap, ...]]:
    """`varying` has what other plays showed in a token's place. Gaps with no word between them are one."""
    ranges: list[list[int]] = []
    for at in sorted(varying):
        if ranges and not _is_word("".join(tokens[ranges[-1][1] : at])):
            ranges[-1][1] = at + 1
        else:
            ranges.append([at, at + 1])
    fixed, gaps, done = [], [], 0
    for start, end in ranges:
        others = (text for at in range(start, end) for text in varying.get(at, "").split("\0")[1:])
        seen = ["".join(tokens[start:end]), *others]
        fixed.append("".join(tokens[done:start]))
        is_one_word = all(" " not in text and skeleton(text) != text for text in seen)
        gaps.append(Gap(all(map(NUMBER.fullmatch, seen)), is_one_word))
        done = end
    return (*fixed, "".join(tokens[done:])), tuple(gaps)


def _paired(left: Lines, right: Lines) -> tuple[list[tuple[int, int]], list[str]]:
    """The places of the lines that stand for each other, and the lines that have no counterpart."""
    if list(map(skeleton, left)) == list(map(skeleton, right)):
        return [(at, at) for at in range(len(left))], []
    pairs: dict[int, int] = {}
    for key in (str, skeleton, _first_word, bool):
        free, taken = defaultdict(list), set(pairs.values())
        for at in (at for at in reversed(range(len(right))) if at not in taken):
            free[key(right[at])].append(at)
        for at in (at for at in range(len(left)) if at not in pairs):
            if places := free[key(left[at])]:
                pairs[at] = places.pop()
    taken = set(pairs.values())
    unpaired = [line for at, line in enumerate(left) if at not in pairs]
    return sorted(pairs.items()), unpaired + [line for at, line in enumerate(right) if at not in taken]


def _first_word(line: str) -> str:
    return skeleton(line.strip().partition(" ")[0])


def _matched(patterns: Sequence[Pattern], lines: Lines) -> dict[int, int]:
    """The place of the line that each pattern takes. Those that leave least open choose first."""
    free = dict(enumerate(lines))
    exact = defaultdict(list)
    for at in reversed(free):
        exact[lines[at]].append(at)
    pairs = {}
    for at in sorted(range(len(patterns)), key=lambda at: (bool(patterns[at].gaps), -len("".join(patterns[at].fixed)))):
        pattern = patterns[at]
        if pattern.gaps:
            found = next((place for place, line in free.items() if pattern.fits(line)), None)
        else:
            found = exact[pattern.line].pop() if exact[pattern.line] else None
        if found is not None:
            pairs[at] = found
            del free[found]
    return pairs
