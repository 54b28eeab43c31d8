"""Find the smallest set of parts, such as plugins, that still shows a fault."""

from collections.abc import Awaitable, Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

Part = TypeVar("Part", bound=Hashable)
Outcome = Literal["shown", "free", "unknown"]
"""The fault showed; its step was taken and it did not; or something else failed on the way."""


@dataclass(frozen=True)
class Smallest(Generic[Part]):
    """These `parts` have been seen to show the fault, and none of them can be left out.

    Without one that is `decisive`, the others are free of it. Without any other, they fail in another way, so it may
    be no more than something that they need. With no parts at all, the fault is not theirs.
    """

    parts: tuple[Part, ...]
    decisive: tuple[Part, ...]


class Search(Generic[Part]):
    """`attempt` is given each set once, in the order of `parts`. A part is tried together with what it `needs`."""

    def __init__(
        self,
        parts: Sequence[Part],
        attempt: Callable[[tuple[Part, ...]], Awaitable[Outcome]],
        needs: Mapping[Part, Collection[Part]] | None = None,
    ) -> None:
        self._parts = parts
        self._attempt = attempt
        self._needs = needs or {}
        self._outcomes: dict[frozenset[Part], Outcome] = {}

    async def outcome(self, parts: Iterable[Part]) -> Outcome:
        """That of exactly these parts."""
        if (chosen := frozenset(parts)) not in self._outcomes:
            self._outcomes[chosen] = await self._attempt(self._in_order(chosen))
        return self._outcomes[chosen]

    async def smallest(self, suspects: Collection[Part] = ()) -> Smallest[Part] | None:
        """None if all the parts together do not show it again. The `suspects` of the evidence are tried first.

        Each member costs one halving of the list: it is the last of the shortest beginning that shows the fault.
        """
        found: list[Part] = []
        pool = sorted(self._parts, key=lambda part: part not in suspects)
        while not (found and await self.shows(found)):
            likely = [part for part in pool if part in suspects]
            if likely and await self.shows([*found, *likely]):
                pool = likely
            length = await self._shortest_beginning(found, pool)
            if not await self.shows([*found, *pool[:length]]):
                return None
            if not length:
                break
            found.append(pool[length - 1])
            pool = pool[: length - 1]
        return await self._trimmed(self._with_needs(found))

    async def _shortest_beginning(self, found: list[Part], pool: list[Part]) -> int:
        low, high = min(len(found), 1), len(pool)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if await self.shows([*found, *pool[:middle]]) else (middle + 1, high)
        return high

    async def _trimmed(self, chosen: frozenset[Part]) -> Smallest[Part]:
        """Halving takes an unknown outcome for a free one, and keeps what a part is only said to need."""
        decisive = []
        for part in self._in_order(chosen):
            rest = chosen - {part}
            is_free = self._outcomes.get(rest) != "shown" and any(
                outcome == "free" and rest <= tried and part not in tried for tried, outcome in self._outcomes.items()
            )
            if is_free or (outcome := await self.outcome(rest)) == "free":
                decisive.append(part)
            elif outcome == "shown":
                return await self._trimmed(rest)
        return Smallest(self._in_order(chosen), tuple(decisive))

    async def shows(self, parts: Iterable[Part]) -> bool:
        return await self.outcome(self._with_needs(parts)) == "shown"

    def _with_needs(self, parts: Iterable[Part]) -> frozenset[Part]:
        whole, news = set[Part](), set(parts)
        while news:
            whole |= news
            news = {need for part in news for need in self._needs.get(part, ()) if need in self._parts} - whole
        return frozenset(whole)

    def _in_order(self, chosen: Collection[Part]) -> tuple[Part, ...]:
        return tuple(part for part in self._parts if part in chosen)
