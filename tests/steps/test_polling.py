import socket

import pytest

from harness import Profile
from harness.steps import polling
from harness.steps.served import TaskStored
from harness.system.paths import PLUGINS

TOKEN = "only-for-tests"
POLL = {"tool": "task_status", "arguments": {"task_id": "${id}"}}


def queue(poll=POLL, **keys):
    task = {"tool": "submit_task"} | ({"poll": poll} if poll else {})
    return {"mcp_server": {"headers": {"Authorization": f"Bearer {TOKEN}"}, "task": task, **keys}}


@pytest.mark.thorough
@pytest.mark.turns_red("mcp.task_runs", "mcp.task_failure")
async def test_tasks_that_are_queued_and_polled(steps_on, red, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    rows = {"task-server": {"token": TOKEN}, "task-server-faults": {"token": TOKEN, "port": port}}
    take = await steps_on(Profile(plugins=[PLUGINS / "task-server", PLUGINS / "task-server-faults"], rows=rows))
    assert await take(queue(), TaskStored()) == []
    assert await take(queue(POLL | {"id": r'id":"(.+?)"'})) == []
    monkeypatch.setattr(polling, "WIND_UP_SECONDS", 3)
    red(*await take(queue(port=port, path="/queue-with-one-id")), "not the model's reply")
    red(*await take(queue(port=port, path="/queue-never-fails")), "a failed turn was reported as a success")
    red(*await take(queue(POLL | {"id": "job (.+)"})), "gave no task's id")
