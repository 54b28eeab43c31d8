"""Does the MCP server that a plugin runs tell its clients the truth?"""

from collections.abc import Collection, Sequence

from harness.checks.result import Result, chain, check, failed, inconclusive, link, passed
from harness.evidence.answers import McpAnswer, StoredTask, Task
from harness.system.matching import TextMatch

# With a preset, the persona's prompt is the first to miss the model.
NO_MODEL = ('"{{model}}" has no value', "has no provider/model")


def _account(answer: McpAnswer) -> str:
    return f"{answer.tool} {'failed with' if answer.is_error else 'returned'} {answer.text[:500]!r} ({answer.ref})"


@check("mcp.served_tools")
def lists(listed: Sequence[str], names: Collection[str]) -> Result:
    account = f"the MCP server lists {', '.join(listed) or 'no tool'}"
    missing = tuple(sorted(set(names) - set(listed)))
    if missing or not listed:
        message = f"{account}\nmissing: {', '.join(missing)}" if missing else account
        return Result(verdict="fail", message=message, blame="unknown", observed=tuple(listed), missing=missing)
    return Result(verdict="pass", message=account, observed=tuple(listed))


@check("mcp.served_call")
def returned(answer: McpAnswer, text: str | TextMatch = "", *, error: bool = False) -> Result:
    if answer.is_error != error:
        return failed(f"{_account(answer)}\nexpected {'an error' if error else 'no error'}")
    if unmet := TextMatch.of(text).unmet_by(answer.text):
        return failed(f"{_account(answer)}\n{unmet}")
    return passed(_account(answer))


@check("mcp.task_runs")
def task_ran(task: Task, stored: StoredTask | None = None) -> Result:
    """The model got the task, and the client got the model's reply. The log tells why a task never got that far."""
    answer = task.answer
    if stored and stored.turn.error:
        cause = f"turn {stored.turn.number} of {stored.session} ended as {stored.turn.ending}: {stored.turn.error}"
        if any(sign in stored.turn.error for sign in NO_MODEL):
            cause += "\nThe agent has no model. Give agents.create both agentOptions.provider and agentOptions.model."
    else:
        cause = "the tool must answer only when its task has ended. If it queues the task, give `poll`"
    came_back = task.nonce in answer.text and not answer.is_error
    return chain(
        [
            link("sent to the model", task.requests[0].ref if task.requests else None, f"{cause}\n{_account(answer)}"),
            link("reply returned", answer.ref if came_back else None, f"{_account(answer)}, not the model's reply"),
        ]
    )


@check("mcp.task_tools")
def task_has_tools(task: Task, preset: str, preset_tools: Collection[str]) -> Result:
    """`preset_tools` are those of an ordinary session on the same host."""
    if not task.requests:
        return inconclusive("the task asked no model", "see mcp.task_runs")
    request = task.requests[0]
    offered, missing = tuple(sorted(request.tools)), tuple(sorted(set(preset_tools) - set(request.tools)))
    if not missing:
        return Result(
            verdict="pass", message=f"the task has all {len(preset_tools)} tools of {preset}", observed=offered
        )
    message = (
        f"the task lacks {len(missing)} of the {len(preset_tools)} tools of {preset} ({request.ref}): "
        f"{', '.join(missing)}\nMount the preset in the `setup` of agents.create."
    )
    return Result(verdict="fail", message=message, blame="unknown", observed=offered, missing=missing)


@check("mcp.task_failure")
def failure_reported(task: Task, word: str = "") -> Result:
    """The model refused this task, so the client must get an error, the error's text, or the server's `word` for it."""
    if not task.requests:
        return failed(f"a second task never reached the model\n{_account(task.answer)}")
    if task.answer.is_error or task.nonce in task.answer.text or (word and word in task.answer.text):
        return passed(f"the client learns of a failed turn: {_account(task.answer)}")
    kind = "a success" if task.answer.text.strip() else "an empty success"
    return failed(
        f"a failed turn was reported as {kind}: the model gave an HTTP error ({task.requests[0].ref}), and "
        f"{_account(task.answer)}\nRead the reason of turn/end, and set isError."
    )


@check("mcp.task_stored")
def task_stored(task: Task, stored: StoredTask | None, history_error: str = "") -> Result:
    """After a restart, the log has the turn that the client was told about, and the host opens it."""
    if stored is None:
        return failed(f"the task's history is lost after a restart: no stored log holds {task.prompt!r}")
    account = f"turn {stored.turn.number} of {stored.session}"
    if task.nonce not in stored.turn.text or stored.turn.ending != "completed":
        found = f"the reply {stored.turn.text[:200]!r} and the ending {stored.turn.ending}"
        return failed(f"the end of the task's history is lost after a restart: {account} has {found}")
    if history_error:
        return failed(f"the host cannot open {stored.session} after a restart: {history_error}")
    return passed(f"{account} holds the task and its reply after a restart")
