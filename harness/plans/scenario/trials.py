"""Take a scenario's step `trial`."""

from dataclasses import replace

import msgspec

from harness.checks.result import Result
from harness.drivers.host.profile import Profile
from harness.plans.config.settings import Settings
from harness.run.case import Case
from harness.run.pool import Starter
from harness.steps.trial import RunTrial


async def run_trial(settings: Settings, profile: Profile, start: Starter, case: Case, step: RunTrial) -> list[Result]:
    """Its hosts join the test's, for their evidence. Its results are the step's."""
    from harness.plans.check.plan import run_check

    own = Case(case.test, case.folder)
    try:
        await run_check(replace(settings, only=(step.trial,), upgrade_from=step.upgrade_from), start, own, profile)
    finally:
        case.rigs += own.rigs
        case.labels |= own.labels
    case.plugin = case.plugin or own.plugin
    case.report.absorb(msgspec.structs.replace(own.report, checks=[], coverage=[], trials=[]))
    return [Result(**{name: getattr(entry, name) for name in Result.__struct_fields__}) for entry in own.report.checks]
