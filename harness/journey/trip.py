"""One host on its way through the stages: the one with the plugin, or a control without it."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from harness.drivers.host.server import Host
from harness.drivers.host.session import Session
from harness.drivers.llm.answers import Step
from harness.drivers.rig import Rig
from harness.evidence.package import Package
from harness.evidence.page import PageState
from harness.evidence.plugin_host import Baseline, Composition
from harness.evidence.turn import Turn

if TYPE_CHECKING:
    from harness.expectations.keys import Expectations

# Time for a child that is ending by itself, for example because its stdin closed.
LINGER_SECONDS = 3
MOST_REQUESTS = 10
MOST_LINES = 25
# How observer.js names the rows that hold back the ready line.
SLOW_ROWS = "dsh-e2e: "
ROW_HEADING = re.compile(r"(\S+) \(.+?\): |  (\S+)(?: \(required\))?$")


@dataclass
class Trip:
    """`plugin` is None in a control. The fields after `expectations` are filled as the stages run."""

    rig: Rig
    before: Baseline
    plugin: Package | None = None
    sources: dict[str, str] = field(default_factory=dict)
    note: Callable[[str], None] = lambda _: None
    cell: Callable[[str, str, str, str], None] = lambda *_: None
    expectations: "Expectations | None" = None
    composition: Composition = field(default_factory=lambda: Composition([], []))
    old_session: Session | None = None
    last_turn: Turn | None = None
    page: PageState | None = None
    survivors: list[str] = field(default_factory=list)
    _stopped: Host | None = None

    @property
    def crashed(self) -> bool:
        """Whether the host ended by itself after it had been ready."""
        rig = self.rig
        return (
            hasattr(rig, "host") and hasattr(rig.host, "client") and not rig.running and rig.host is not self._stopped
        )

    async def stop(self) -> None:
        if self.rig.running:
            self._stopped = self.rig.host
            await self.rig.stop(linger=LINGER_SECONDS)
            self.survivors += self.rig.host.process.survivors

    def host_words(self) -> str:
        """What the host printed, without stack frames and without what it prints with no plugin too."""
        return self.rig.host.log_end()


async def take_turn(session: Session, prompt: str, step: Step | None = None) -> Turn:
    """A plugin may ask the model any number of things. The turn keeps only the agent's requests, which offer tools."""
    session.instance.model.lenient = True
    steps = [step or f"Reply {os.urandom(4).hex()}."] * MOST_REQUESTS
    turn = await session.turn(f"{prompt} ({os.urandom(3).hex()})", *steps, optional=True)
    return replace(turn, requests=[request for request in turn.requests if request.schemas] or turn.requests)


def home_files(rig: Rig) -> list[str]:
    """The files and empty folders in the stand-in for the user's home."""
    found = []
    for parent, folders, files in os.walk(rig.home.user):
        here = Path(parent).relative_to(rig.home.user)
        links = [name for name in folders if Path(parent, name).is_symlink()]
        found += [here / name for name in files + links] if folders or files else [here]
    return sorted(path.as_posix() for path in found if path.parts)
