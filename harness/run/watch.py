"""Take one step, and look after it at what no plan has to ask for: the host, the plugin, the page and the script."""

import traceback
from collections.abc import AsyncIterator, Awaitable, Callable
from dataclasses import dataclass
from pathlib import Path

from harness.checks import contributions, turn
from harness.checks.result import Result, cause_of, failed, result_of
from harness.run import loaded
from harness.run.blame import Facts, blame
from harness.steps import swallowed
from harness.steps.context import Context, Stopped
from harness.steps.engine import EngineTurn, failing_as
from harness.steps.host import LATE_SECONDS
from harness.steps.page_errors import new_errors
from harness.steps.step import Step, TrialStep
from harness.system.errors import Halt, ScriptFault
from harness.system.waiting import until

OUR_MISTAKES = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


@dataclass(frozen=True)
class Taken:
    """It `blocks` if the steps after it cannot count on what it was to do."""

    results: list[Result]
    blocks: bool

    @property
    def problems(self) -> list[Result]:
        return [result for result in self.results if not result.ok]


async def take(step: Step, context: Context, *, expects_bug: bool = False) -> Taken:
    """With `expects_bug`, what is seen after a step is only noted: a later step is there to show it."""

    async def act() -> None:
        with failing_as(context, step.reports_as):
            _require_host(step, context)
            try:
                await step.take(context)
            except OUR_MISTAKES as error:
                if not isinstance(step, TrialStep):
                    raise
                # What a plugin declares and answers can be anything. One that we trip on must not cost other trials.
                place = traceback.extract_tb(error.__traceback__)[-1]
                where = f"{Path(place.filename).name}:{place.lineno}"
                raise ScriptFault(f"dsh-e2e could not go on: {error!r} at {where}") from error

    taken = await _attempt(act, context)
    if (crash := _crash(context)) is not None:
        names_its_check = step.reports_as or isinstance(step, EngineTurn)
        if expects_bug or (taken.problems and names_its_check):
            return taken
        # That is the one finding: whatever else went wrong follows from it.
        context.rig.host.exit_explained = True
        errors = swallowed.new_errors(context)[::-1] if context.plugin_name and not context.is_control else []
        crash = contributions.explained_crash(crash, errors, context.owner_of)
        return Taken([*filter(None, taken.results), crash], blocks=True)
    return await _watched(taken, context, expects_bug)


async def boot(context: Context, *, expects_bug: bool = False) -> Taken:
    """Start a host that has never run, and see that the plugin under test runs in it."""

    async def act() -> None:
        if not context.rig.started:
            await context.rig.start()

    return await _watched(await _attempt(act, context), context, expects_bug)


async def _attempt(act: Callable[[], Awaitable[None]], context: Context) -> Taken:
    context.results, context.broke_off, stopped = [], False, True
    try:
        await act()
        stopped = False
    except Stopped:
        pass
    except Halt as halt:
        context.record(result_of(halt))
    return Taken(context.results, stopped or any(map(_blocks, context.results)))


async def _watched(taken: Taken, context: Context, expects_bug: bool) -> Taken:
    errors = swallowed.new_errors(context) if context.plugin_name and not context.is_control else []
    taken = Taken([contributions.explained(each, errors, context.owner_of) for each in taken.results], taken.blocks)
    # One that has its finding explains nothing new.
    told = {cause_of(each) for each in taken.problems} | context.reported
    faults = [each for each in swallowed.faults_among(context, errors) if cause_of(each) not in told]
    try:
        seen = [*faults, *[result async for result in _look(context) if not result.ok]]
    except Halt as halt:
        crash = _crash(context)
        seen = faults + ([] if taken.problems or expects_bug else [result_of(halt) if crash is None else crash])
        if halt.symptom == "timeout" and halt.check == "turn.host_alive" and not expects_bug:
            # It is frozen, and each later step would wait as long.
            await context.rig.kill()
            taken = Taken(taken.results, blocks=True)
    if expects_bug:
        for result in (each for each in seen if each.id != "turn.script"):
            context.note(f"{result.id}: {result.message}")
        seen = [result for result in seen if result.id == "turn.script"]
    if not taken.problems:
        grave = [each for each in seen if each.symptom != "noise"]
        taken = Taken([*taken.results, *grave], taken.blocks or bool(grave))
        seen = [each for each in seen if each.symptom == "noise"]
    return Taken(_explained(taken, seen), taken.blocks)


def _explained(taken: Taken, seen: list[Result]) -> list[Result]:
    """One cause gives one finding, and what was seen most likely caused the failure, unless that has its own line."""
    if not taken.problems:
        return [*taken.results, *seen]
    first = taken.problems[0]
    is_settled = first.source or first.symptom == "contained" or first.verdict == "inconclusive"
    apart = [result for result in seen if is_settled and result.source not in ("", first.source)]
    causes = [result for result in seen if result.id not in (first.id, "turn.script") and result not in apart]
    merged = first.saying(*(result.message for result in causes if result.message not in first.message))
    if not first.source and (located := next((result for result in causes if result.source), None)) is not None:
        merged = merged.at(located.source).caused_by(located.error).following(located)
    if any(result.blame == "plugin" for result in causes):
        merged = blame(merged, Facts(names_plugin=True))
    return [*(merged if result is first else result for result in taken.results), *apart]


async def _look(context: Context) -> AsyncIterator[Result]:
    rig = context.rig
    if not (rig.running and rig.host.was_ready):
        return
    if not any(session.unfinished for session in rig.sessions):
        problems = rig.model.take_problems()
        if problems and not context.broke_off:
            yield turn.followed_script(problems)
    if context.open_page:
        for result in await new_errors(context):
            yield result
    if context.is_control or context.is_switched_off:
        return
    if not (context.vetted or context.reloading) and (context.plugin_name or not context.plugin):
        context.vetted = True
        for result in await loaded.not_loaded(rig, context.plugin_name, context.composition):
            yield result
    if name := context.plugin_name:

        async def settled() -> bool:
            return not await loaded.not_running(rig, name, context.unwatched_rows)

        if not await until(settled, LATE_SECONDS * context.reloading):
            for result in await loaded.not_running(rig, name, context.unwatched_rows):
                context.unwatched_rows.update(result.signs)
                yield result


def _blocks(result: Result) -> bool:
    return result.verdict == "fail" and result.symptom not in ("noise", "contained")


def _require_host(step: Step, context: Context) -> None:
    """A restart must not cover up a crash that nobody has reported."""
    rig, needs_host = context.rig, step.needs != "nothing"
    if (crash := _crash(context)) is not None and (needs_host or not rig.host.exit_explained):
        rig.host.exit_explained = True
        raise Halt("turn.host_alive", crash.message, symptom=crash.symptom)
    if needs_host and not rig.running:
        raise Halt("turn.host_alive", "the host is not running. Add `- start` before this step.")


def _crash(context: Context) -> Result | None:
    """The finding, if the host has ended by itself after it had been ready."""
    rig = context.rig
    if not rig.started or rig.running or not rig.host.was_ready or rig.host is context.ended:
        return None
    used = rig.model.requests or any(session.busy_in for session in rig.sessions)
    when = "during or after a turn" if used else "after it had become ready"
    crash = failed(f"the host exited with code {rig.host.process.returncode} {when}\n{rig.host.log_end()}")
    return crash.showing(rig.host.exit_symptom).named("turn.host_alive" if used else "boot.ready")
