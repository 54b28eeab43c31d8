"""A plugin that serves MCP. `dsh-e2e check` runs the same checks on a config's own `expect.mcp_server`."""

import pytest

from harness.expectations.stage import verify
from harness.plans.config.settings import Settings
from harness.system.paths import PLUGINS

pytestmark = pytest.mark.e2e


async def test_an_outside_client_runs_a_task(dsh_start):
    settings = Settings(config_path=PLUGINS / "task-server" / "dsh-e2e.yaml")
    dsh = await dsh_start(settings.subject)
    recorded = [dsh.expect(result).id async for result in verify(dsh, settings.config.expect)]
    assert recorded[-4:] == ["mcp.task_runs", "mcp.task_tools", "mcp.task_failure", "mcp.task_stored"]
