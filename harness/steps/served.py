"""Use the MCP server that a plugin runs: its tools, and an agent task against the model and the stored log."""

import json
import os
from collections.abc import Callable, Collection
from typing import Annotated, Self

from pydantic import Field, model_validator

from harness.checks import served
from harness.checks.expected import no_request
from harness.checks.result import Result
from harness.drivers.llm.answers import Step as Answer
from harness.drivers.llm.answers import http_error
from harness.drivers.mcp_client import McpClient
from harness.drivers.rig import Rig
from harness.evidence.answers import McpAnswer, StoredTask, Task
from harness.session_log import parse_log, read_lines
from harness.steps.context import Context, missing
from harness.steps.keys import Arguments, Headers, HostPath, Name
from harness.steps.polling import Poll, run_queued
from harness.steps.step import Step, TrialStep
from harness.steps.tools import ExpectedResult, ExpectedTools
from harness.steps.traces import SETTLE_SECONDS
from harness.system.documents import Section
from harness.system.errors import Halt
from harness.system.placeholders import fill
from harness.system.waiting import until

PROMPT = "${prompt}"


class ExpectedTask(Section):
    """The MCP tool that runs an agent task. Without `poll`, it answers when the task has ended."""

    tool: Name
    """The tool's name."""
    arguments: Arguments = Field(default={"prompt": PROMPT})
    """The tool's arguments. `${prompt}` stands for the task's text."""
    poll: Poll | None = None
    """How to get the result, if the tool only queues the task.

    Two tasks are then queued at once, and each must get its own result.
    """
    preset: Name = "standard"
    """The task must have every tool of this preset."""
    tools: ExpectedTools | None = None
    """The task's tools, if they are not those of a preset."""

    @model_validator(mode="after")
    def _carries_the_prompt(self) -> Self:
        if PROMPT not in json.dumps(self.arguments):
            raise ValueError(f"one of the arguments must hold {PROMPT}, which stands for the task's text")
        return self


class ExpectedServer(Section):
    """An MCP server that the plugin runs, over streamable HTTP."""

    path: HostPath = "/mcp"
    """The path of its endpoint."""
    port: Annotated[int, Field(ge=1, le=65535)] | None = None
    """Its port on 127.0.0.1, if it does not use the host's web server.

    Nothing is sent to a port that the host under test does not own.
    """
    headers: Headers = Field(default_factory=dict)
    """Request headers, such as Authorization. The host's login cookie is not sent."""
    tools: list[Name] = Field(default_factory=list)
    """Tools that it must list."""
    calls: list[ExpectedResult] = Field(default_factory=list)
    """Calls of those of its tools that run no agent."""
    task: ExpectedTask | None = None
    """The tool that runs an agent task. It is checked against the scripted model and the stored log."""


class McpServer(Step):
    """Connect to an MCP server that the plugin runs, list its tools, call them and run a task."""

    verb = "mcp_server"
    mcp_server: ExpectedServer

    async def take(self, context: Context) -> None:
        server = self.mcp_server
        try:
            async with McpClient(context.rig, server.path, server.port, server.headers) as client:
                listed = await client.tools()
                called = [each.tool for each in (*server.calls, server.task, server.task and server.task.poll) if each]
                context.record(served.lists(listed, [*server.tools, *called]))
                for call in server.calls:
                    if call.tool in listed:
                        answer = await client.call(call.tool, context.fill(call.arguments))
                        context.record(served.returned(answer, call.wanted(context.fill), error=call.error))
                if (task := server.task) and {task.tool, (task.poll or task).tool} <= set(listed):
                    await _run_tasks(context, client, task)
        except Halt as halt:
            if halt.check == "mcp.served_connects":
                halt.symptom = halt.symptom or "lacking"
            raise

    @property
    def sought(self) -> Collection[str]:
        server = self.mcp_server
        return [server.path, *server.tools, *(each.tool for each in (*server.calls, server.task) if each)]


class TaskStored(TrialStep):
    """The stored log has the task that `mcp_server` ran, and opens. A missing flush shows only after a restart."""

    verb = "task_stored"
    only_looks = True
    task_stored: None = None

    async def take(self, context: Context) -> None:
        task = (context.completed_tasks or missing("a task that has run"))[-1]
        stored = _find_stored(context.rig, task)
        error = await context.rig.adopt(stored.session).history_error() if stored else ""
        context.expect(served.task_stored(task, stored, error))


async def _run_tasks(context: Context, client: McpClient, expected: ExpectedTask) -> None:
    rig = context.rig
    # Two at once show a queue that loses a task, or mixes up their results.
    task, *others = await _run(
        rig, client, expected, lambda nonce: f"The answer is {nonce}.", 2 if expected.poll else 1
    )
    for other in others:
        context.expect((await _check_run(rig, other)).saying(before="of two queued tasks, the second is "))
    if context.record(await _check_run(rig, task)):
        context.completed_tasks.append(task)
        for result in await _check_tools(rig, task, expected):
            context.record(result)
        (refused,) = await _run(rig, client, expected, lambda nonce: http_error(400, f"refused {nonce}"))
        context.record(served.failure_reported(refused, expected.poll.failed if expected.poll else ""))


def _find_stored(rig: Rig, task: Task) -> StoredTask | None:
    """Reads the disk alone. Asking the host would flush the log, which is the plugin's job."""
    for folder in rig.home.deep.glob("sessions/*/*/"):
        lines = list(read_lines(path)) if (path := rig.home.log_path(folder.name)) else []
        if any(task.prompt.encode() in line for line in lines) and (log := parse_log(lines)).turns:
            # A plugin may run many tasks in one session, and a turn may fail before its prompt is logged.
            replied = next((turn for turn in log.turns if task.nonce in turn.text), None)
            return StoredTask(log.header.get("id", folder.name), replied or log.turn_with(task.prompt) or log.turns[-1])
    return None


async def _run(
    rig: Rig, client: McpClient, expected: ExpectedTask, step: Callable[[str], Answer], count: int = 1
) -> list[Task]:
    nonces = [os.urandom(8).hex() for _ in range(count)]
    scripts = {
        each: rig.model.script(f"Do the task {os.urandom(6).hex()}.", step(each), optional=True) for each in nonces
    }

    async def submit(prompt: str) -> McpAnswer:
        return await client.call(expected.tool, fill(expected.arguments, rig.placeholders | {"prompt": prompt}))

    if expected.poll:
        return await run_queued(rig, client, expected.poll, submit, scripts)
    return [
        Task(script.prompt, nonce, await submit(script.prompt), script.requests) for nonce, script in scripts.items()
    ]


async def _check_run(rig: Rig, task: Task) -> Result:
    if task.requests:
        return served.task_ran(task)
    await until(lambda: (found := _find_stored(rig, task)) and found.turn.ending, SETTLE_SECONDS)
    if stored := _find_stored(rig, task):
        rig.adopt(stored.session)  # Its log becomes part of the evidence.
    return served.task_ran(task, stored)


async def _check_tools(rig: Rig, task: Task, expected: ExpectedTask) -> list[Result]:
    if expected.tools:
        return expected.tools.judge(task.requests[0], "the task")
    control = await (await rig.session(expected.preset)).turn("Which tools do you have?", optional=True)
    if control.tools is None:
        return [no_request(control).named("mcp.task_tools")]
    return [served.task_has_tools(task, expected.preset, control.tools)]
