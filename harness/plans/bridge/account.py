"""Why the bridge says that it fell back to the native loop. It is added to failures, and changes no verdict."""

import contextlib

from harness.evidence.trace import fallback_reasons
from harness.steps.context import Context
from harness.trials.bridge.keys import BridgeKeys


class Account:
    """It leaves out what the trace held when this was made, which is of other tests."""

    def __init__(self, keys: BridgeKeys, context: Context) -> None:
        self._keys = keys
        self._context = context
        self._lines_before = len(self._trace())

    def __call__(self) -> list[str]:
        if not (lines := self._trace()):
            return [f"the bridge wrote nothing to {self._keys.trace}"] if self._keys.trace else []
        (self._context.rig.store.folder / "trace.log").write_bytes(b"".join(lines))
        reasons = fallback_reasons(lines, self._keys.preset, skip=self._lines_before)
        return [f"the bridge's own account, {reason}" for reason in reasons[-5:]]

    def _trace(self) -> list[bytes]:
        with contextlib.suppress(OSError):
            if self._keys.trace:
                path = self._context.rig.home.dsh / self._context.fill(self._keys.trace.replace("\\", "/"))
                return list(path.read_bytes().splitlines(keepends=True))
        return []
