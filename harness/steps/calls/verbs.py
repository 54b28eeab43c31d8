"""The steps with which an author asks for made-up calls, or has a call of their own judged as those are."""

import time
from collections.abc import Collection
from typing import Annotated, Any, Literal

from pydantic import Field

from harness.drivers.canary import sight
from harness.drivers.host.guard_keys import GuardKeys
from harness.evidence.contribution import Registered
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.inventory import contributed
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.kinds import CALLED
from harness.steps.calls.kinds.tool import CODE_PRESET
from harness.steps.calls.target import Target
from harness.steps.calls.using import add_target, explorer_for, in_order, regular_calls, send_again
from harness.steps.context import Context
from harness.steps.keys import Arguments, Name, Texts, one_of
from harness.steps.step import Step
from harness.system.errors import Halt

CalledKindName: Any = Annotated[Literal[tuple(CALLED)], one_of(*CALLED)]
EXPLORING_SECONDS = 60
FEW = 3


class SwitchGuard(Step, GuardKeys):
    """Keep the plugin from writing outside the run's folder, starting programs and connecting elsewhere."""

    verb = "guard"

    guard: bool
    """`true` switches the guard on from here, and `false` switches it off. `exercise` switches it on by itself."""

    async def take(self, context: Context) -> None:
        if self.guard:
            await context.rig.guard.switch_on(self)
        else:
            context.rig.guard.switch_off()

    @property
    def alters_host(self) -> bool:
        return True


class Exercise(Step):
    """Call what the plugin contributes with made-up input.

    A refusal is no fault. This switches the guard on, and it stays on until a step `guard: false`.
    """

    verb = "exercise"

    exercise: CalledKindName
    """The kind of contribution."""
    names: Texts = Field(default_factory=list)
    """The names of those to call. Without this key, all of that kind are called."""
    inputs: Annotated[Literal["all", "least", "full"], one_of("all", "least", "full")] = "all"
    """How many inputs to try.

    `all` goes on while they reach new code. `least` is the smallest valid input. `full` is that and some with every
    field filled.
    """
    samples: list[Arguments | str] = Field(default_factory=list)
    """Your own inputs, which go first.

    Give arguments for a tool, text for a command, or a query or body for a route.
    """
    preset: Name | None = None
    """The preset of the session. With `ptc`, tools are called through `run_code`."""
    new_session: bool = False
    """Make the calls in a new session. Otherwise all `exercise` steps share one session for each preset."""

    async def take(self, context: Context) -> None:
        if context.is_control:
            return
        await sight.require(context.rig, "callables", "calls")
        explorer, preset = await explorer_for(context, ExerciseKeys()), self.preset or ""
        if self.new_session:
            explorer.examiner.caller.sessions.start_anew()
        chosen = self._choose(context, await contributed(context, await explorer.examiner.caller.sessions.of(preset)))
        keys = ExerciseKeys(samples={each.label: self.samples for each in chosen if self.samples})
        for target in filter(None, [await add_target(context, explorer, keys, each, preset) for each in chosen]):
            target.samples = context.fill(self.samples)
            await self.use(explorer, target)
        self.conclude(explorer)

    def conclude(self, explorer: Explorer) -> None:
        explorer.examiner.conclude()

    async def use(self, explorer: Explorer, target: Target) -> None:
        target.needs_turn = target.kind.name == "tool" and (self.inputs != "all" or self.preset == CODE_PRESET)
        if self.inputs == "least":
            await explorer.use_least(target)
        elif self.inputs == "full":
            await explorer.use_first(target, most=FEW)
        else:
            await explorer.use_first(target)
            await explorer.deepen([target], time.monotonic() + EXPLORING_SECONDS, removing=True)
            if target.kind.name == "tool" and not target.needs_turn:
                await send_again(explorer, regular_calls(explorer, [target]), way="turn")

    def _choose(self, context: Context, listed: list[Registered]) -> list[Registered]:
        of_kind = [each for each in listed if each.kind == self.exercise]
        by_name = {name: each for each in of_kind for name in (each.name, each.label)}
        if absent := [name for name in self.names if name not in by_name]:
            has = ", ".join(each.label for each in of_kind) or "none"
            raise Halt(
                "exercise.usable", f"the plugin has no {self.exercise} {absent[0]}. It has: {has}", symptom="lacking"
            )
        return [by_name[name] for name in self.names] or in_order(of_kind)

    @property
    def alters_host(self) -> bool:
        return True

    @property
    def makes_up_input(self) -> bool:
        return True

    @property
    def sought(self) -> Collection[str]:
        return self.names
