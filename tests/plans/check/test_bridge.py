"""`check` routes a bridge's sessions, and says so where it could not."""

from types import SimpleNamespace

import pytest
from harness.plans.check.bridge import Routing
from harness.plans.check.life_cycle import LifeCycle

from harness.evidence.store import Store
from harness.plans.config.settings import Settings
from harness.steps.context import Context
from harness.system.paths import PLUGINS
from harness.trials.bridge.steps import ReadNonce

REFERENCE = PLUGINS / "reference-bridge"


class Unstarted:
    def reaches(self, stage):
        return False

    got_through = reaches


async def test_with_a_preset_the_plan_routes_before_and_after_its_restart():
    stages = [stage async for stage in LifeCycle(Settings(config_path=REFERENCE / "dsh-e2e.yaml"))(Unstarted())]
    restart = next(at for at, stage in enumerate(stages) if stage.title.startswith("restart the host"))
    for part in (stages[:restart], stages[restart:]):
        answering = [step.read_nonce for stage in part for step in stage.steps if isinstance(step, ReadNonce)]
        assert sorted(answering) == ["engine", "engine", "host"]


@pytest.mark.parametrize(("plugin", "is_noted"), [(REFERENCE, True), (PLUGINS / "sound" / "notes", False)])
async def test_without_a_preset_a_plugin_that_speaks_acp_gets_the_lines_to_add(plugin, is_noted, tmp_path):
    (config := tmp_path / "dsh-e2e.yaml").write_text("rows: {}\n", encoding="utf-8")
    context = Context(SimpleNamespace(store=Store(tmp_path / "evidence")), None, str(plugin))
    await Routing(Settings(plugin=str(plugin), config_path=config), []).note_if_untested(context)
    assert ["routing was not tested" in note and "preset:" in note for note in context.report.notes] == [
        True
    ] * is_noted
