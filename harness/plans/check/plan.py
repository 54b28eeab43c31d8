"""The whole check of one plugin: its opening, its trials, and what is said of them all."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

import msgspec

from harness.checks import contributions
from harness.checks.result import failed
from harness.drivers import coverage
from harness.drivers.host.profile import Profile
from harness.drivers.packages.pack import examine
from harness.evidence.trials import TRIALS
from harness.plans.bridge.subject import subject_of
from harness.plans.check.opening import Opening
from harness.plans.check.ways_out import name_the_ways_out
from harness.plans.config.settings import Settings
from harness.plans.scenario.saving import host_keys
from harness.report.coverage import LCOV_NAME, lcov, tally
from harness.run.case import Case
from harness.run.plan import Plan
from harness.run.plan_run import PlanRun
from harness.run.pool import Starter
from harness.run.trial import Subject, Trial
from harness.run.trials import TrialRunner
from harness.steps.calls.kinds import KINDS, kind_of
from harness.system import progress
from harness.system.errors import Unavailable
from harness.trials.bridge.trial import BridgeTrial
from harness.trials.calls.trial import CallsTrial
from harness.trials.expect.trial import ExpectTrial
from harness.trials.hooks.trial import HooksTrial
from harness.trials.life.trial import LifeTrial
from harness.trials.screens.trial import ScreensTrial
from harness.trials.upgrade.trial import UpgradeTrial

QUICK = ("life", "expect", "bridge", "upgrade")
MOST_SHORTFALLS = 5
FIRST_VERDICT = "so far"


@dataclass(frozen=True)
class Checked:
    """A plugin that has started. `plan` is that of a guarded host with it."""

    plan: Plan
    subject: Subject


def trials_of(settings: Settings) -> list[Trial]:
    """Those that the settings choose. `life` is first, and the others follow by their cost."""
    config = settings.config
    every = [
        CallsTrial(config.exercise, settings.minutes),
        ScreensTrial(config.exercise, settings.minutes),
        HooksTrial(config.exercise),
        BridgeTrial(subject_of(settings).keys if config.bridge else None),
        UpgradeTrial(settings.upgrade_from, config.exercise),
        ExpectTrial(config.expect),
    ]
    names = settings.only or (QUICK if settings.quick else TRIALS)
    life = LifeTrial(list(config.expect.pinned_stages()))
    return [trial for trial in (life, *sorted(every, key=lambda each: -each.cost)) if trial.name in names]


def opening_plan(settings: Settings, profile: Profile, opening: Opening) -> Plan:
    plugin = settings.config.plugin
    return Plan(
        profile=profile.without(plugin),
        plugin=plugin,
        stages=opening,
        boots=False,
        improvises=True,
        host_keys=host_keys(settings, profile, plugin),
        trial={"trial": "life"},
    )


async def run_check(
    settings: Settings,
    start: Starter,
    case: Case,
    profile: Profile | None = None,
    *,
    then: Callable[[Checked | None], Awaitable[None]] | None = None,
) -> None:
    """Of the plugin that the settings name. `profile` takes the place of theirs.

    `then` runs after the trials, while the plugin is still installed. Their records are then fit to be compared.
    """
    profile = (profile or settings.subject).guarded()
    for source in reversed(profile.plugins):
        examine(source)
    opening = Opening(settings)
    trials = trials_of(settings)
    runner, plan = TrialRunner(start, case, on_new_hosts=bool(then)), opening_plan(settings, profile, opening)
    try:
        opened = await runner.open(plan)
        if opening.subject:
            plan = plan_for_trials(plan, profile, opening, opened, settings)
            first = [trial for trial in trials if start.round and trial.name in start.round.first]
            if first and len(first) < len(trials):
                await runner.run(first, opening.subject, plan)
                names = [trial.name for trial in first]
                progress.show(
                    f"  {FIRST_VERDICT}: {' and '.join(names)} {'failed' if runner.has_failed(names) else 'passed'}"
                )
                trials = [trial for trial in trials if trial not in first]
            await runner.run(trials, opening.subject, plan)
    finally:
        await runner.close(TRIALS)
        name_the_ways_out(case, opening.lacks)
    if then:
        await then(Checked(plan, opening.subject) if opening.subject else None)
    if opening.installed and opening.subject:
        await _measure_coverage(runner, opening, case)
        _conclude(case, is_whole=not (settings.quick or settings.only), strict=settings.strict)
    if opening.installed:
        opening.installed.discard()


def plan_for_trials(plan: Plan, profile: Profile, opening: Opening, opened: PlanRun, settings: Settings) -> Plan:
    rig = opened.context.rig
    # The opening may have added to the patch.
    profile = replace(profile, patch=rig.profile.patch)
    return replace(
        plan,
        profile=profile,
        installed=opening.installed,
        boots=True,
        counts_code=coverage.is_on(rig),
        host_keys=host_keys(settings, profile, plan.plugin),
        known_from=opened.context,
    )


async def _measure_coverage(runner: TrialRunner, opening: Opening, case: Case) -> None:
    assert opening.installed
    if not (runner.counted and case.plugin):
        return
    try:
        measured = await coverage.measure(runner.counted, opening.installed.folder, case.plugin)
    except Unavailable as error:
        case.note(f"coverage was not measured: {error}")
        return
    if measured.files:
        (case.rigs[0].store.folder / LCOV_NAME).write_text(
            lcov(measured.files, case.plugin), encoding="utf-8", newline=""
        )
        case.report.coverage.append(tally(measured.files, case.plugin))
    case.report.trials = [
        msgspec.structs.replace(each, entered=measured.entered.get(each.name, {})) for each in case.report.trials
    ]


def _conclude(case: Case, *, is_whole: bool, strict: bool) -> None:
    report, order = case.report, list(KINDS)
    report.contributions.sort(key=lambda each: ([*order, each.kind].index(each.kind), each.kind))
    features = [each for each in report.contributions if kind_of(each.kind).is_feature]
    # To start or change another package's row is all that some plugins do.
    features = features or [each for each in report.contributions if each.kind == "row"]
    # With only some trials, there may have been nothing to try.
    if (is_whole or any(each.state == "partly" for each in features)) and not case.problems:
        # A suspect that is not dead has run, and what it did is in the report.
        worked = sum(each.state in ("ok", "suspect") and not each.is_dead for each in features)
        shortfalls = [f"{each.kind} {each.name}: {each.reason}".splitlines()[0] for each in features[:MOST_SHORTFALLS]]
        case.record(contributions.some_feature_worked(worked, shortfalls))
    for each in report.contributions if strict else ():
        if each.state == "suspect":
            case.record(failed(f"{each.kind} {each.name}: {each.reason}", "plugin").named("exercise.suspect"))
