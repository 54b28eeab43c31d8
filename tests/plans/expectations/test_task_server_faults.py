import socket

import pytest

from harness import Profile
from harness.drivers import mcp_client
from harness.system.paths import PLUGINS
from harness.trials.expect.keys import Expectations

TOKEN = "only-for-tests"
TASK = {"tool": "run_task"}


@pytest.fixture(scope="module")
def port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture
async def host(dsh_start, port):
    plugins = [PLUGINS / "task-server", PLUGINS / "task-server-faults"]
    rows = {"task-server": {"token": TOKEN}, "task-server-faults": {"token": TOKEN, "port": port}}
    return await dsh_start(Profile(plugins=plugins, rows=rows), shared=True)


@pytest.fixture
def use(host, play_on):
    async def results(*, restart=False, **keys):
        expected = Expectations.model_validate({"mcp_server": {"headers": {"Authorization": f"Bearer {TOKEN}"}} | keys})
        return await play_on(host, list(expected.calling_stages())[: None if restart else 1])

    return results


async def only_problem(use, **keys):
    (problem,) = [result for result in await use(**keys) if not result.ok]
    return problem


@pytest.mark.thorough
@pytest.mark.turns_red("mcp.task_failure")
async def test_a_failed_turn_reported_as_an_empty_success(use, port, red):
    red(await only_problem(use, port=port, path="/empty-success", task=TASK), "reported as an empty success")


@pytest.mark.turns_red("mcp.task_tools")
async def test_a_task_with_no_preset_tools(use, port, red):
    problem = await only_problem(use, port=port, path="/no-preset", task=TASK)
    red(problem, "Mount the preset")
    assert {"read", "write"} <= set(problem.missing)


async def test_a_task_may_have_tools_of_its_own(use, port):
    results = await use(port=port, path="/no-preset", task=TASK | {"tools": {"absent": ["read"]}})
    assert all(results)
    assert "tools.expected" in [result.id for result in results]


@pytest.mark.turns_red("mcp.task_runs")
async def test_a_provider_without_a_model(use, port, red):
    red(await only_problem(use, port=port, path="/no-model", task=TASK), "The agent has no model")


@pytest.mark.turns_red("mcp.served_tools", "mcp.served_call")
async def test_a_missing_tool_and_a_wrong_result(use, red):
    red(await only_problem(use, task={"tool": "agent_run"}), "missing: agent_run")
    red(await only_problem(use, calls=[{"tool": "run_task"}]), "expected no error")
    red(await only_problem(use, calls=[{"tool": "default_model", "contains": "other"}]), "expected it to hold 'other'")


@pytest.mark.turns_red("mcp.served_connects")
async def test_a_server_that_does_not_let_us_in(use, port, red):
    red(await only_problem(use, headers={}), "HTTP 401")
    red(await only_problem(use, port=port, path="/elsewhere"), "HTTP 404")


async def test_a_port_of_another_program_is_left_alone(use, monkeypatch):
    monkeypatch.setattr(mcp_client, "LISTEN_SECONDS", 0)
    with socket.create_server(("127.0.0.1", 0)) as other:
        other.setblocking(False)
        assert "does not listen on port" in (await only_problem(use, port=other.getsockname()[1], task=TASK)).message
        with pytest.raises(BlockingIOError):
            other.accept()


@pytest.mark.turns_red("mcp.task_stored")
async def test_history_that_is_never_flushed(use, port, red):
    *before, after_restart = await use(restart=True, port=port, path="/never-flushed", task=TASK)
    assert all(before)
    red(after_restart, "history is lost after a restart")
