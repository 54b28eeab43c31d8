"""A plan: the host that it needs, and the steps to take on it."""

from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

from harness.checks.result import Result
from harness.drivers.host.profile import Profile
from harness.drivers.rig import InstalledProfile
from harness.evidence.records import Defect
from harness.steps.context import Context, Written
from harness.steps.step import Step
from harness.steps.trial import RunTrial
from harness.system.waiting import Timeouts


@dataclass(frozen=True, eq=False)
class Stage:
    """Steps that end at their first failure. It is reached unless that befell a stage that it `needs`.

    Together with those it must stand alone, as that is what a failure's scenario holds. `places` has each step's line.
    """

    title: str
    steps: Sequence[Step]
    needs: Sequence["Stage"] = ()
    places: Sequence[str] = ()


class RunSoFar(Protocol):
    """What a planner is shown of the run so far."""

    context: Context

    def got_through(self, stage: Stage) -> bool: ...

    def reaches(self, stage: Stage) -> bool: ...


Planner = Callable[[RunSoFar], AsyncIterator[Stage]]
"""Makes stages as the run goes on. Each has been taken or skipped by the time that the next is asked for."""


@dataclass(frozen=True, kw_only=True)
class Plan:
    """
    plugin:     the source of the plugin under test, which is in the profile or is added by a step
    boots:      whether the host starts before the first step. If not, a `start` step does that
    shared:     whether the host may serve other plans before and after
    bug:        what the steps with `fails` show
    host_keys:  the keys that give a scenario this host. With them, each failure is saved as a scenario
    explain:    is called before the first step, and gives a function that has lines to add to any failure
    improvises: whether the model answers a request that no script foresees, as a plugin may make the agent go on
    trial:      the step that runs it as a whole, for a failure that no other scenario can show
    installed:  a profile to copy, in the place of installing the plugins
    known_from: an earlier plan's context on such a home, whose baseline and composition hold for this one too
    run_trial:  what takes a scenario's step `trial`
    """

    profile: Profile
    stages: Sequence[Stage] | Planner
    plugin: str | None = None
    boots: bool = True
    shared: bool = False
    timeouts: Timeouts | None = None
    bug: Defect | None = None
    host_keys: Mapping[str, Any] | None = None
    explain: Callable[[Context], Callable[[], Sequence[str]]] | None = None
    improvises: bool = False
    trial: Written | None = None
    installed: InstalledProfile | None = None
    known_from: Context | None = None
    counts_code: bool = False
    run_trial: Callable[[RunTrial], Awaitable[list[Result]]] | None = None
    unwatched_rows: frozenset[str] = field(default_factory=frozenset)
