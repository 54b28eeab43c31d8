"""A plugin that serves MCP. `dsh-e2e check` runs the same checks on a config's own `expect.mcp_server`."""

import pytest

from harness.plans.config.settings import Settings
from harness.plans.scenario.saving import host_keys
from harness.run.plan import Plan
from harness.run.runner import run
from harness.system.paths import PLUGINS

pytestmark = pytest.mark.e2e


async def test_an_outside_client_runs_a_task(dsh_start, dsh_case):
    settings = Settings(config_path=PLUGINS / "task-server" / "dsh-e2e.yaml")
    profile, config = settings.subject, settings.config
    keys = host_keys(settings, profile, config.plugin)
    plan = Plan(profile=profile, plugin=config.plugin, stages=list(config.expect.calling_stages()), host_keys=keys)
    await run(plan, dsh_start, dsh_case)
    recorded = [entry.id for entry in dsh_case.report.checks]
    assert dsh_case.problems or recorded[-4:] == [
        "mcp.task_runs",
        "mcp.task_tools",
        "mcp.task_failure",
        "mcp.task_stored",
    ]
