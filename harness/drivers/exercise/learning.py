"""Remember the ids and other values in a plugin's answers, so that later calls get past "not found"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from harness.drivers.exercise.names import IDENTIFIER, ends_in, words_of
from harness.evidence.calls import Call, Link
from harness.system import pointers

ID_IN_TEXT = re.compile(
    r"""\b(?:id|ID)\b["']?\s*[:=：]?\s*["'`]?([\w-]*\d[\w-]*)|#(\d+)\b|\b([0-9a-f]{8}-[0-9a-f-]{27})\b"""
    r"""|\b(\d{6,}(?:[-_][0-9a-z]+)+)\b|(?<![/\\])\b([a-z]{1,10}[-_](?=[a-z]*\d)[a-z0-9]{1,32}(?:[-_][a-z0-9]+)*)\b"""
    r"""|(?<![\w-])((?=[a-f]*\d)[0-9a-f]{6,40})\b"""
)
MOST_LEAVES = 200
MOST_KEPT = 400
LONGEST_VALUE = 200
LONGEST_TEXT = 5000
CONTEXT = 12


class Learned(NamedTuple):
    """`words` are those of the contribution and of the keys under which it gave the value."""

    value: str | int
    words: str
    key: str
    link: Link | None


class Memory:
    def __init__(self) -> None:
        self._learned: dict[tuple[str, str], Learned] = {}
        # The files that calls have made in the workspace, oldest first.
        self.files: list[str] = []

    def learn(self, call: Call) -> None:
        """A value keeps its link to the answer that gave it first."""
        source = words_of(str(call.input.value.get("path") or call.input.name))
        sent = {value for _, value in pointers.leaves(call.input.value) if isinstance(value, str)}
        for value, words, key in _values_in(call):
            earlier = self._learned.pop((key, str(value)), None)
            link = None if earlier or value in sent else _link_to(call, str(value))
            self._learned[key, str(value)] = earlier or Learned(value, f"{source} {words}", key, link)
        for oldest in list(self._learned)[:-MOST_KEPT]:
            del self._learned[oldest]

    def forget(self, call: Call) -> None:
        """For a call that has removed what its input names."""
        gone = {str(value) for _, value in pointers.leaves(call.input.value)}
        self._learned = {key: each for key, each in self._learned.items() if key[1] not in gone}

    def link_of(self, value: object) -> Link | None:
        return next((each.link for each in self._learned.values() if each.link and str(each.value) == str(value)), None)

    def ids(self, name: str, user: str) -> list[str | int]:
        """The newest first, among those whose origin shares most words with the parameter and with its `user`."""

        def likeness(known: Learned) -> tuple[int, int]:
            words = {word.removesuffix("s") for word in known.words.split()}
            return len(words.intersection(words_of(name).split())), len(words.intersection(words_of(user).split()))

        ranked = sorted((each for each in self._learned.values() if ends_in(IDENTIFIER, each.key)), key=likeness)
        return list({str(each.value): each.value for each in reversed(ranked)}.values())

    def named(self, name: str) -> list[str | int]:
        """What answers gave under this key, or else under a key that it ends in or that holds a list of such."""
        wanted, newest_first = words_of(name), list(self._learned.values())[::-1]
        alike = [each for each in newest_first if each.key == wanted or ends_in(re.escape(each.key), wanted)]
        alike += [each for each in newest_first if each.key == "name" and wanted in each.words.split()]
        return list(dict.fromkeys(each.value for each in alike))


def _values_in(call: Call) -> Iterator[tuple[str | int, str, str]]:
    """Each with the words of all its keys, and of its own."""
    for _, (pointer, value) in zip(range(MOST_LEAVES), pointers.leaves(call.answer.value), strict=False):
        if pointer and type(value) in (str, int) and 0 < len(str(value)) <= LONGEST_VALUE:
            yield value, " ".join(map(words_of, pointers.keys_of(pointer))), words_of(pointers.name_of(pointer))
    if not isinstance(call.answer.value, dict | list):
        yield from (("".join(groups), "id", "id") for groups in ID_IN_TEXT.findall(call.answer.text[:LONGEST_TEXT]))


def _link_to(call: Call, value: str) -> Link | None:
    """A pattern that finds another run's value at the same place in its answer."""
    whole = call.answer.whole[:LONGEST_TEXT]
    shape = r"(\d+)" if value.isdecimal() else r"([\w.-]+)" if re.fullmatch(r"[\w.-]+", value) else ""
    for found in re.finditer(re.escape(value), whole) if shape else ():
        before = whole[: found.start()]
        context = re.split(r"\w*\d\w*|\n", before[-CONTEXT:])[-1]
        pattern = (re.escape(context).replace("\\ ", " ") if before else "^") + shape
        if (first := re.search(pattern, whole)) and first[1] == value:
            return Link(call.number, pattern)
    return None
