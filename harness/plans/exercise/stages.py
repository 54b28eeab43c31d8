"""Use everything on an empty store, then in every way, then with other settings, through code, and after a restart."""

from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass

from harness.drivers.exercise.values import CREATES, DESTROYS, order_of
from harness.evidence.contribution import Registered
from harness.plans.exercise.keys import ExerciseKeys
from harness.run.plan import Course, Stage
from harness.steps.exercise.calls import KINDS, Exercise, Kind
from harness.steps.exercise.listing import Contributions
from harness.steps.exercise.messages import AwkwardMessages
from harness.steps.exercise.settings import Changes, VarySettings
from harness.steps.exercise.state import Exercised

CODE_PRESET = "ptc"
# One call of each of these does no harm to what the next finds.
REPEATED: tuple[Kind, ...] = ("tool", "command", "route", "rpc")


@dataclass(frozen=True)
class Target:
    """`preset` is None unless only a preset of the plugin's own has it."""

    kind: Kind
    name: str
    preset: str | None


class Exercising:
    """`running` is the stage after which the host runs turns."""

    def __init__(self, keys: ExerciseKeys, running: Stage) -> None:
        self._keys = keys
        self._running = running
        self._targets: list[Target] = []
        self._before_restart: list[Stage] = []

    async def stages(self, course: Course) -> AsyncIterator[Stage]:
        listing = Contributions(contributions=[*self._keys.skip, *self._keys.samples] or None)
        yield (listed := Stage("list what it contributes", [listing], [self._running]))
        if not course.got_through(listed) or not any((found := course.context.state(Exercised).found).values()):
            return
        yield Stage("send awkward messages", [AwkwardMessages()], [self._running])
        self._choose(course, found)
        for stage in self._first_use():
            yield stage
        state = course.context.state(Exercised)
        self._targets = [each for each in self._targets if not _only_waits(state, each)]
        broken_before = state.broken_turns
        change = VarySettings(vary_settings="change", skip=self._keys.skip)
        yield (changed := Stage("change its settings", [change], [self._running]))
        for stage in self._once_more("in a second session", [changed], new_session=True):
            yield stage
        if state.broken_turns > broken_before:
            restore = VarySettings(vary_settings="restore")
            yield Stage("put back the settings with which turns fail", [restore], [self._running])
        # One program makes all the calls, so a stop could not be told from those of the others.
        tools = [name for name in self._names("tool", None) if not _was_stopped(state, name)]
        if tools and CODE_PRESET in (await course.context.baseline()).presets:
            through_code = Exercise(exercise="tool", names=tools, inputs="full", preset=CODE_PRESET)
            yield Stage("call its tools through run_code", [through_code], [self._running])
        if self._targets or course.context.state(Changes).made:
            self._before_restart = [changed]

    def after_reload(self, reloaded: Stage) -> Iterator[Stage]:
        if self._before_restart:
            self._before_restart.append(reloaded)
        if self._targets:
            yield from self._once_more("after the reload", [reloaded])

    def before_restart(self, course: Course) -> Iterator[Stage]:
        if self._before_restart and course.context.state(Changes).made:
            renew = VarySettings(vary_settings="renew")
            yield (renewed := Stage("change its settings again", [renew], self._before_restart))
            self._before_restart = [renewed]

    def after(self, restart: Stage) -> Iterator[Stage]:
        if not self._before_restart:
            return
        needs = [*self._before_restart, restart]
        yield Stage("read its settings", [VarySettings(vary_settings="verify")], needs)
        yield from self._once_more("after the restart", needs)
        yield Stage("put its settings back", [VarySettings(vary_settings="restore")], needs)

    def _choose(self, course: Course, found: dict[str, list[Registered]]) -> None:
        seen: set[tuple[str, str]] = set()
        for preset, each in ((preset, each) for preset, listed in found.items() for each in listed):
            name = each.label
            if each.kind not in KINDS or (each.kind, name) in seen:
                continue
            seen.add((each.kind, name))
            if name in self._keys.skip:
                course.context.mark(each.kind, name, "not exercised", "the config skips it")
            elif not (each.plugin or each.kind == "skill" or name in self._keys.samples):
                reason = f"row {each.row} serves it, which cannot be guarded; give input under `exercise.samples`"
                course.context.mark(each.kind, name, "not exercised", reason)
            else:
                self._targets.append(Target(each.kind, name, preset or None))
        self._targets.sort(key=lambda target: order_of(target.name))

    def _names(self, kind: Kind, preset: str | None, leaving_out: tuple[int, ...] = ()) -> list[str]:
        ours = [target for target in self._targets if (target.kind, target.preset) == (kind, preset)]
        return [target.name for target in ours if order_of(target.name) not in leaving_out]

    def _first_use(self) -> Iterator[Stage]:
        for kind in REPEATED:
            if names := self._names(kind, None, (CREATES,)):
                step = Exercise(exercise=kind, names=names, inputs="least", new_session=kind == "command")
                yield Stage(f"use each {kind} while nothing is stored", [step], [self._running])
        if skills := self._names("skill", None):
            yield Stage("load its skills", [Exercise(exercise="skill", names=skills)], [self._running])
        for target in self._targets:
            if target.kind != "skill" or target.preset:
                samples = self._keys.samples.get(target.name, [])
                step = Exercise(exercise=target.kind, names=[target.name], samples=samples, preset=target.preset)
                yield Stage(f"use the {target.kind} {target.name}", [step], [self._running])

    def _once_more(self, when: str, needs: list[Stage], *, new_session: bool = False) -> Iterator[Stage]:
        for kind in REPEATED:
            if names := self._names(kind, None, (DESTROYS,)):
                step = Exercise(exercise=kind, names=names, inputs="full", new_session=new_session)
                yield Stage(f"use each {kind} {when}", [step], needs)
                new_session = False


def _only_waits(state: Exercised, target: Target) -> bool:
    attempts = state.attempts.get((target.kind, target.name), [])
    return bool(attempts) and all(each.outcome == "waits" for each in attempts)


def _was_stopped(state: Exercised, tool: str) -> bool:
    return any(each.stopped for each in state.attempts.get(("tool", tool), []))
