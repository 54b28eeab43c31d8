"""From an older version of the plugin to the one under test."""

from collections.abc import AsyncIterator

from harness.run.plan import RunSoFar, Stage
from harness.run.trial import Subject, Trial
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.context import Context, Written
from harness.steps.install import Compose
from harness.steps.life_cycle import Start
from harness.steps.plugin import Add
from harness.trials.upgrade.steps import Legacy, OldVersion, Upgraded


class UpgradeTrial(Trial):
    name = "upgrade"
    host = "empty"
    cost = 7
    needs = ("callables", "calls", "errors")

    def __init__(self, old: str | None, keys: ExerciseKeys) -> None:
        self._old = old or ""
        self._keys = keys
        self._legacy = Legacy()

    def why_idle(self, subject: Subject) -> str:
        return "" if self._old else "--upgrade-from names no older version"

    async def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        using = OldVersion(source=self._old, keys=self._keys, legacy=self._legacy)
        yield (before := Stage(f"make sessions and settings with {self._old}", [using]))
        yield (install := Stage("install the new version over it", [Add(overrule=True), Compose(), Start()], [before]))
        yield Stage("use what the old version left", [Upgraded(keys=self._keys, legacy=self._legacy)], [install])

    def summary(self, context: Context) -> str:
        return f"sessions, settings and data from {self._legacy.version or self._old}"

    @property
    def written(self) -> Written:
        return {"trial": self.name, "upgrade_from": self._old}
