"""The sessions in which made-up calls are made. They leave a scenario's current session as it is."""

from harness.drivers.host.presets import main_preset
from harness.drivers.host.server import Host
from harness.drivers.host.session import Session
from harness.drivers.rig import Rig
from harness.evidence.turn import Turn

InUse = dict[str, tuple[Session, Host]]


class CallSessions:
    """One for each preset, with "" for the main one. `broken` are the turns that ended in an error, for the taking."""

    def __init__(self, rig: Rig) -> None:
        self.broken: list[Turn] = []
        self.called_directly: set[str] = set()
        self._rig = rig
        self._by_preset: InUse = {}

    async def of(self, preset: str = "") -> Session:
        rig = self._rig
        session, host = self._by_preset.get(preset, (None, None))
        if not session or session.unfinished or session not in rig.sessions:
            session = await rig.session(preset or await main_preset(rig))
        elif host is not rig.host:
            # This resumes it.
            await session.commands()
        self._by_preset[preset] = session, rig.host
        return session

    def use(self, session: Session, preset: str = "") -> None:
        self._by_preset[preset] = session, self._rig.host

    def start_anew(self) -> InUse:
        """Gives those that were in use."""
        used, self._by_preset = self._by_preset, {}
        return used

    def go_back(self, used: InUse) -> None:
        self._by_preset = used

    def keep(self, turn: Turn) -> None:
        """A session whose turn broke is not used again."""
        if turn.logged.ending == "error":
            self.broken.append(turn)
            self._by_preset = {preset: each for preset, each in self._by_preset.items() if each[0].id != turn.session}
