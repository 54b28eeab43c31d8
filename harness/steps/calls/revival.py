"""Keep a host usable whose process or profile a made-up call has broken."""

from collections.abc import Sequence

from harness.evidence.calls import Call
from harness.steps.context import Context
from harness.steps.host import start_again
from harness.system.errors import Halt


class Revival:
    """A plugin that manages others may have changed the profile so that the host cannot run, as it was asked to."""

    def __init__(self, context: Context) -> None:
        self.count = 0
        self._context = context
        self._profile = context.rig.home.profile
        self._files = {path: path.read_bytes() for path in self._profile.iterdir() if path.is_file()}

    async def revive(self, calls: Sequence[Call]) -> Call | None:
        """Gives the last call that wrote to the profile, if the host starts only once the profile is put back."""
        self.count += 1
        writers = [call for call in calls if self.is_changed_by(call.writes)]
        try:
            await self._start()
        except Halt:
            if not writers:
                raise
            await self.start_as_installed()
            return writers[-1]
        return None

    def is_changed_by(self, writes: Sequence[str]) -> bool:
        return any(str(path) in writes for path in self._files)

    async def start_as_installed(self) -> None:
        self._put_back()
        await self._start()

    def undo(self, writes: Sequence[str]) -> bool:
        """Put the profile back if these writes have changed which packages it has. Say whether they had."""
        manifest = self._profile / "package.json"
        if (
            has_changed := str(manifest) in writes
            and manifest.is_file()
            and manifest.read_bytes() != self._files[manifest]
        ):
            self._put_back()
        return has_changed

    def _put_back(self) -> None:
        for path, content in self._files.items():
            path.write_bytes(content)

    async def _start(self) -> None:
        self._context.rig.host.exit_explained = True
        await start_again(self._context, kill=True)
        await self._context.rig.guard.switch_on()
