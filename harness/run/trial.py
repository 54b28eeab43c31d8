"""A trial: one line of questioning about a plugin, on a host of its own."""

from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from typing import ClassVar, Literal

from harness.drivers.host.presets import chat, main_preset
from harness.evidence.contribution import Registered
from harness.evidence.instruments import Instrument
from harness.evidence.package import Package
from harness.evidence.plugin_host import Composition
from harness.evidence.trials import TrialName
from harness.run.plan import RunSoFar, Stage
from harness.steps.context import Context, Written
from harness.steps.features import Feature
from harness.steps.step import TrialStep


@dataclass(frozen=True)
class Subject:
    """The plugin under test, as its install and its first start have shown it. All trials get the same.

    `inventory` is what a session of the main preset has from it, and `presets` are those that it adds.
    `features` are what its config has off by default.
    `takes_made_up_calls` is false if the config names something that it lacks, which may be what was to be skipped.
    Unless it `is_listed_whole`, dsh-e2e cannot see all kinds of contribution on this host.
    It `starts_online` if it asks an online service for something as it starts.
    """

    package: Package
    composition: Composition
    inventory: list[Registered]
    presets: list[str]
    has_settings: bool
    features: list[Feature]
    takes_made_up_calls: bool = True
    is_listed_whole: bool = True
    starts_online: bool = False

    @property
    def can_do_more(self) -> bool:
        """Whether we may switch on a feature that leaves the rest as it is."""
        return self.takes_made_up_calls and any(each.only_adds for each in self.features)

    @property
    def own_rows(self) -> list[str]:
        """Those that run the plugin's code."""
        name = self.package.name
        return [row.id for row in self.composition.rows if row.owner == name and row.module.startswith(name)]

    @property
    def listed_kinds(self) -> set[str] | None:
        """The kinds of all that it adds, or None if the inventory may not tell that.

        A plugin that registers nothing may have changed the host's services by hand, and one that patches rows has.
        """
        name, composition = self.package.name, self.composition
        has_other_rows = sum(row.owner == name for row in composition.rows) > len(self.own_rows)
        if has_other_rows or not self.is_listed_whole or any(by == name for _, by in composition.patched):
            return None
        return {each.kind for each in self.inventory if each.plugin} or None


class Trial:
    """Its host has started by the time that its stages are asked for, unless that host is `empty`.

    host:  `guarded` is the installed plugin under the guard; `unguarded` is for what an author wrote; in an `empty`
           one, the trial installs and starts what it needs
    cost:  about how many boots it takes, by which the longest are started first
    needs: the instruments without which it cannot pass. The guard is not among them, as it belongs to the host
    """

    name: ClassVar[TrialName]
    host: ClassVar[Literal["guarded", "unguarded", "empty"]] = "guarded"
    cost: ClassVar[int] = 1
    needs: ClassVar[tuple[Instrument, ...]] = ("errors",)

    def why_idle(self, subject: Subject) -> str:
        """Why it has nothing to look at, and so starts no host."""
        return ""

    def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        raise NotImplementedError

    def summary(self, context: Context) -> str:
        """What it did, in a few words."""
        raise NotImplementedError

    @property
    def written(self) -> Written:
        """The step of a scenario that runs it."""
        return {"trial": self.name}


class Action(TrialStep):
    """A function as a step, for work on what the plugin contributes. A control has none of that, and runs a turn."""

    verb = "action"

    action: Callable[[], Awaitable[object]]

    async def take(self, context: Context) -> None:
        if context.is_control:
            await chat(await context.rig.session(await main_preset(context.rig)), "Say hello")
            return
        await self.action()


class RestartingAction(Action):
    restarts = True
