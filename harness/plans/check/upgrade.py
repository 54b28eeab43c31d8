"""From an older version of the plugin to the one under test, on a host of its own."""

from dataclasses import replace

from harness.plans.check.life_cycle import check_plan
from harness.plans.config.settings import Settings
from harness.run.plan import Plan, Stage
from harness.steps.host import Start
from harness.steps.plugin import Add, Compose, Pack
from harness.steps.upgrade import OldVersion, Upgraded


def upgrade_plan(settings: Settings, old: str) -> Plan:
    keys = {name: getattr(settings.config.exercise, name) for name in ("allow", "http", "samples", "skip")}
    pack = Stage(f"pack {settings.config.plugin}", [Pack()])
    before = Stage(
        f"make sessions and settings with {old}", [OldVersion(old_version=old).model_copy(update=keys)], [pack]
    )
    install = Stage("install the new version over it", [Add(overrule=True), Compose(), Start()], [before])
    after = Stage("use what the old version left", [Upgraded().model_copy(update=keys)], [install])
    return replace(check_plan(settings), stages=[pack, before, install, after])
