"""Check the MCP server that a plugin runs: its tools, and an agent task against the model and the stored log."""

import os
from collections.abc import Callable

from harness.checks import served as judge
from harness.checks.expected import no_request
from harness.checks.result import Result
from harness.drivers.llm.answers import Step, http_error
from harness.drivers.rig import Rig
from harness.evidence.answers import StoredTask, Task
from harness.expectations.keys import ExpectedServer, ExpectedTask
from harness.expectations.mcp_client import McpClient
from harness.expectations.steps import SETTLE_SECONDS, judge_request
from harness.run.case import result_of
from harness.session_log import parse_log, read_lines
from harness.system.errors import Halt
from harness.system.placeholders import fill
from harness.system.waiting import until


async def verify(rig: Rig, server: ExpectedServer) -> list[Result]:
    """Restarts the host if a task has run."""
    results, task = await use(rig, server)
    if task and rig.running:
        try:
            await rig.restart()
            results.append(await check_history(rig, task))
        except Halt as halt:
            results.append(result_of(halt))
    return results


async def use(rig: Rig, server: ExpectedServer) -> tuple[list[Result], Task | None]:
    """All that needs no restart. Also gives the task, if it completed."""
    results: list[Result] = []
    completed = None
    try:
        async with McpClient(rig, server) as client:
            listed = await client.tools()
            called = [each.tool for each in (*server.calls, server.task) if each]
            results.append(judge.lists(listed, [*server.tools, *called]))
            for call in server.calls:
                if call.tool in listed:
                    answer = await client.call(call.tool, fill(call.arguments, rig.placeholders))
                    results.append(judge.returned(answer, fill(call.contains, rig.placeholders), error=call.error))
            if server.task and server.task.tool in listed:
                task = await _run(rig, client, server.task, lambda nonce: f"The answer is {nonce}.")
                results.append(await _check_run(rig, task))
                if results[-1]:
                    completed = task
                    results += await _check_tools(rig, task, server.task)
                    refused = await _run(rig, client, server.task, lambda nonce: http_error(400, f"refused {nonce}"))
                    results.append(judge.failure_reported(refused))
    except Halt as halt:
        results.append(result_of(halt))
    return results, completed


async def check_history(rig: Rig, task: Task) -> Result:
    stored = find_stored(rig, task)
    return judge.task_stored(task, stored, await rig.adopt(stored.session).history_error() if stored else "")


def find_stored(rig: Rig, task: Task) -> StoredTask | None:
    """Reads the disk alone. Asking the host would flush the log, which is the plugin's job."""
    for folder in rig.home.dsh.glob("sessions/*/*/"):
        lines = list(read_lines(path)) if (path := rig.home.log_path(folder.name)) else []
        if any(task.prompt.encode() in line for line in lines) and (log := parse_log(lines)).turns:
            # A plugin may run many tasks in one session, and a turn may fail before its prompt is logged.
            replied = next((turn for turn in log.turns if task.nonce in turn.text), None)
            return StoredTask(log.header.get("id", folder.name), replied or log.turn_with(task.prompt) or log.turns[-1])
    return None


async def _run(rig: Rig, client: McpClient, expected: ExpectedTask, step: Callable[[str], Step]) -> Task:
    prompt, nonce = f"Do the task {os.urandom(6).hex()}.", os.urandom(8).hex()
    script = rig.model.script(prompt, step(nonce), optional=True)
    answer = await client.call(expected.tool, fill(expected.arguments, rig.placeholders | {"prompt": prompt}))
    return Task(prompt, nonce, answer, list(script.requests))


async def _check_run(rig: Rig, task: Task) -> Result:
    if task.requests:
        return judge.task_ran(task)
    await until(lambda: (found := find_stored(rig, task)) and found.turn.ending, SETTLE_SECONDS)
    if stored := find_stored(rig, task):
        rig.adopt(stored.session)  # Its log becomes part of the evidence.
    return judge.task_ran(task, stored)


async def _check_tools(rig: Rig, task: Task, expected: ExpectedTask) -> list[Result]:
    if expected.tools:
        return judge_request(task.requests[0], "the task", expected.tools)
    control = await (await rig.session(expected.preset)).turn("Which tools do you have?", optional=True)
    if control.tools is None:
        return [no_request(control).named("mcp.task_tools")]
    return [judge.task_has_tools(task, expected.preset, control.tools)]
