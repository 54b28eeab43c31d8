"""Measure what the host holds and what its requests carry: after its start, or turn after turn."""

from collections import Counter
from typing import Literal

import psutil

from harness.drivers.host import observer
from harness.drivers.host.instance import Instance
from harness.evidence.holdings import Boot, Cost, CostKind, Footprint, Holdings
from harness.evidence.model import ModelRequest

SHORTEST_LINE = 30


class Meter:
    def __init__(self, per: Literal["turn", "session"]) -> None:
        self._per = per
        self._costs: dict[str, Cost] = {}

    @property
    def costs(self) -> list[Cost]:
        return list(self._costs.values())

    def read_request(self, count: int, request: ModelRequest, previous: ModelRequest | None = None) -> None:
        """`previous` is the request that began the turn before, in the same session."""
        lines = Counter(line for line in request.text.splitlines() if len(line) >= SHORTEST_LINE)
        waste = {line: (times - 1) * len(line) for line, times in lines.items()}
        repeats = self._note("text that one request holds more than once", "repeated text", count, sum(waste.values()))
        repeats.example = max(waste, key=waste.__getitem__, default="")
        self._note("the system prompt and the tools", "text", count, len(request.standing_text))
        if previous:
            added = len(request.text) - len(previous.text)
            self._note("what one turn adds to every later request", "text", count, added)

    async def read_host(self, count: int, instance: Instance, plugin: str) -> None:
        if (held := await observer.ask(instance, "holdings", Holdings, plugin=plugin)) is None:
            return
        # A timeout ends by itself, however long it is.
        names = [handle.origin for handle in held.handles if handle.kind != "timeout"]
        for name, number in Counter(names).items():
            self._note(name, "handles", count, number)
        self._note("the host's memory", "memory", count, await observer.ask(instance, "memory", int) or 0)
        self._note("the host's open files and connections", "handles", count, _open_handles(instance))

    def _note(self, name: str, kind: CostKind, count: int, value: int) -> Cost:
        cost = self._costs.setdefault(name, Cost(name, kind, self._per))
        cost.readings[count] = value
        return cost


async def footprint(instance: Instance, plugin: str) -> Footprint | None:
    """None if this host does not let us see it."""
    boot, memory = (
        await observer.ask(instance, "boot", Boot, plugin=plugin),
        await observer.ask(instance, "memory", int),
    )
    return Footprint(boot, memory, _open_handles(instance)) if boot and memory else None


def _open_handles(instance: Instance) -> int:
    process = psutil.Process(instance.host.process.pid)
    return process.num_handles() if hasattr(process, "num_handles") else process.num_fds()
