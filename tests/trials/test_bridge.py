"""`check` routes a bridge's sessions, and says so where it could not."""

from types import SimpleNamespace

import pytest

from harness.evidence.store import Store
from harness.steps.context import Context
from harness.system.paths import PLUGINS
from harness.trials.bridge.keys import BridgeKeys
from harness.trials.bridge.steps import ReadNonce
from harness.trials.bridge.trial import BridgeTrial, looks_like_a_bridge


async def test_it_routes_each_kind_of_session_before_and_after_its_restart():
    stages = [stage async for stage in BridgeTrial(BridgeKeys(preset="acp-e2e")).stages(None, None)]
    restart = next(at for at, stage in enumerate(stages) if stage.title == "restart the host")
    for part in (stages[:restart], stages[restart:]):
        answering = [step.read_nonce for stage in part for step in stage.steps if isinstance(step, ReadNonce)]
        assert sorted(answering) == ["engine", "engine", "host"]


@pytest.mark.parametrize(("plugin", "is_bridge"), [("reference-bridge", True), ("sound/notes", False)])
async def test_a_plugin_that_speaks_acp_is_known_without_a_config(plugin, is_bridge, tmp_path):
    context = Context(SimpleNamespace(store=Store(tmp_path / "evidence")), None, str(PLUGINS / plugin))
    assert await looks_like_a_bridge(context) == is_bridge
