"""The first host of a round of `--watch`, which starts while the watcher waits for a save."""

import asyncio
from pathlib import Path
from typing import ClassVar

import msgspec

from harness.drivers.host.builds import Build
from harness.drivers.host.profile import Profile
from harness.drivers.host.standby import Launch, Standby
from harness.drivers.ui.chromium import Browser
from harness.run.dsh import Dsh
from harness.system.process import Process
from harness.system.waiting import Timeouts

LAUNCH = "launch.json"


class WarmDsh(Dsh):
    """It leaves word of how it started in the watcher's folder, and the next round's starts alike."""

    waiting: ClassVar[dict[asyncio.AbstractEventLoop, "WarmDsh"]] = {}
    _folder: Path
    _keeper: asyncio.Task[None]

    def __init__(self, build: Build) -> None:
        super().__init__(build)
        self._standby: Standby | None = None
        self._stops_waiting = asyncio.Event()

    @classmethod
    async def stand_by(cls, folder: Path) -> None:
        if (file := folder / LAUNCH).exists():
            launch = msgspec.json.decode(file.read_bytes(), type=Launch)
            self = cls(launch.build)
            self._keeper = asyncio.create_task(self._end_with_the_loop())
            self._standby = await Standby.start(self, launch)
            if self._standby:
                cls.waiting[asyncio.get_running_loop()] = self
            else:
                self._stops_waiting.set()
                await self.close()

    async def _end_with_the_loop(self) -> None:
        """No test may come to take it."""
        try:
            await self._stops_waiting.wait()
        except asyncio.CancelledError:
            await self.close()
            raise

    @classmethod
    def take(cls, folder: Path, build: Build, profile: Profile, timeouts: Timeouts, browser: Browser) -> "WarmDsh":
        self = cls.waiting.pop(asyncio.get_running_loop(), None) or cls(build)
        self.build, self.profile, self.timeouts, self._browser, self._folder = build, profile, timeouts, browser, folder
        self._stops_waiting.set()
        return self

    async def _next_process(self) -> Process:
        if not self.started and (launch := Launch.of(self)):
            # A round can be ended at any moment.
            (draft := self.home.root / LAUNCH).write_bytes(msgspec.json.encode(launch))
            draft.replace(self._folder / LAUNCH)
        standby, self._standby = self._standby, None
        if standby and (process := await standby.let_go()):
            self.store.event("take the host that has waited for this save")
            return process
        return await self.launch()
