"""Agent tasks that an MCP server queues, and whose result the client has to ask for."""

import asyncio
import json
import re
from collections.abc import Awaitable, Callable, Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, model_validator

from harness.drivers.llm.script import Script
from harness.drivers.mcp_client import McpClient
from harness.drivers.rig import Rig
from harness.evidence.answers import McpAnswer, Task
from harness.steps.keys import Arguments, Name, has_one_group
from harness.system.documents import Section
from harness.system.errors import Halt
from harness.system.matching import search
from harness.system.placeholders import fill
from harness.system.waiting import until

ID = "${id}"
# How long after the model's answer a task may still count as running.
WIND_UP_SECONDS = 10
USUAL_FIELD = re.compile(r"(task|job|run)?_?id", re.IGNORECASE)


class Poll(Section):
    """The MCP tool that tells how a queued task stands."""

    tool: Name
    """The tool's name."""
    arguments: Arguments
    """The tool's arguments. `${id}` stands for the task's id."""
    id: Annotated[Name, AfterValidator(has_one_group)] | None = None
    """A regular expression whose group finds the task's id in the first answer.

    Without it, a JSON field such as `task_id` is taken.
    """
    failed: Name = "failed"
    """A text in the tool's answer that means that the task has failed. An MCP error always means that."""

    @model_validator(mode="after")
    def _carries_the_id(self) -> Self:
        if ID not in json.dumps(self.arguments):
            raise ValueError(f"one of the arguments must hold {ID}, which stands for the task's id")
        return self

    def id_in(self, answer: McpAnswer) -> Any:
        found = (search(self.id, [answer.text]) or [])[1:] if self.id else list(_id_fields(answer.text))
        if answer.is_error or not found:
            hint = "" if answer.is_error else "\nSay under `poll.id` where the id stands."
            raise Halt(
                "mcp.task_runs", f"{answer.tool} gave no task's id: {answer.text[:500]!r}{hint}", symptom="unmet"
            )
        return found[0]


def _id_fields(text: str) -> Iterator[Any]:
    for name, value in re.findall(r'"(\w+)"\s*:\s*("[^"\\]*"|\d+)', text):
        if USUAL_FIELD.fullmatch(name):
            yield json.loads(value, strict=False)


async def run_queued(
    rig: Rig,
    client: McpClient,
    poll: Poll,
    submit: Callable[[str], Awaitable[McpAnswer]],
    scripts: Mapping[str, Script],
) -> list[Task]:
    """`scripts` are by nonce. The model answers none before all are queued."""
    queued = asyncio.Event()
    for script in scripts.values():
        script.held_until = queued

    async def ask(task_id: Any) -> McpAnswer:
        return await client.call(poll.tool, fill(poll.arguments, rig.placeholders | {"id": task_id}))

    async def outcome(nonce: str, script: Script, task_id: Any) -> Task:
        answers = []

        async def has_ended() -> bool:
            answers.append(answer := await ask(task_id))
            return answer.is_error or nonce in answer.text or poll.failed in answer.text

        async def was_asked_or_ended() -> bool:
            return script.used_up.is_set() or await has_ended()

        await until(was_asked_or_ended, rig.timeouts.turn)
        # A server may hand out a result only once.
        if not answers or not (answers[-1].is_error or nonce in answers[-1].text):
            await until(has_ended, WIND_UP_SECONDS * script.used_up.is_set())
        return Task(script.prompt, nonce, answers[-1], script.requests)

    try:
        ids = [poll.id_in(await submit(script.prompt)) for script in scripts.values()]
    finally:
        queued.set()
    return [await outcome(nonce, script, each) for (nonce, script), each in zip(scripts.items(), ids, strict=True)]
