"""The checks that scenarios add to those of the suites."""

import re
from collections.abc import Collection, Iterator, Sequence

from harness.checks.result import Result, check, failed, passed
from harness.evidence.boot import RowState
from harness.evidence.model import ModelRequest
from harness.session_log import SessionLog
from harness.system import pointers
from harness.system.errors import Symptom

_ORDER_TO_CALL = re.compile(r"(?<!not )(?<!never )\bcall the `([\w-]+)` tool", re.IGNORECASE)


@check("boot.row")
def row_is(rows: Sequence[RowState], id: str, *, active: bool) -> Result:
    row = next((row for row in rows if row.id == id), None)
    if row is None:
        account = f"the host has no row {id}"
    else:
        state = (row.phase or "not imported") if row.enabled else "disabled"
        account = f"row {id} ({row.module}) is {state}" + (f": {row.reason}" if row.reason else "")
    is_active = row is not None and row.enabled and row.phase == "active"
    if is_active == active:
        return passed(account)
    return failed(f"{account}\nexpected: {'' if active else 'in'}active").showing("unmet" if row else "lacking")


@check("turn.request")
def request_says(request: ModelRequest, *, contains: Collection[str] = (), lacks: Collection[str] = ()) -> Result:
    problems = [f"{request.ref} lacks {text!r}" for text in contains if not _holds(request, text)]
    symptom: Symptom = "lacking" if problems else "unmet"
    problems += [f"{request.ref} holds {text!r}" for text in lacks if _holds(request, text)]
    return failed("\n".join(problems)).showing(symptom) if problems else passed(f"{request.ref} says what it should")


@check("tools.instructions")
def names_only_offered_tools(request: ModelRequest) -> Result:
    """Either fix turns it green: offering the tool, or a sentence that leads to it through a tool that is offered."""
    for sentence in _sentences(request):
        for name in _ORDER_TO_CALL.findall(sentence):
            if name not in request.tools and not any(f"`{tool}`" in sentence for tool in request.tools):
                offered = ", ".join(request.tools) or "no tool"
                return failed(f"{request.ref} tells the model to call {name}, but offers only {offered}\n{sentence}")
    return passed(f"{request.ref} offers every tool that it tells the model to call")


def _sentences(request: ModelRequest) -> Iterator[str]:
    for text in (request.system, *(message.text for message in request.messages if message.role == "user")):
        yield from re.split(r"(?<=\.) |\n", text)


@check("log.turns")
def turns_stored(log: SessionLog, said: Sequence[tuple[str, str]]) -> Result:
    """`said` holds each prompt that the host took, with the reply that it showed. The log has them in that order."""
    stored = iter(log.turns)
    for prompt, reply in said:
        if not any(any(prompt in text for text in turn.prompts) and reply in turn.text for turn in stored):
            lost = f"the prompt {prompt[:200]!r}" + (f" with its reply {reply[:200]!r}" if reply else "")
            return failed(f"the stored log has {len(log.turns)} turns, and has lost {lost}")
    return passed(f"the stored log holds all {len(said)} turns")


def _holds(request: ModelRequest, text: str) -> bool:
    """The model reads the tools' descriptions, and those of their parameters, as it does the messages."""
    described = (value for tool in request.schemas for _, value in pointers.leaves([tool.description, tool.parameters]))
    return request.mentions(text) or any(isinstance(value, str) and text in value for value in described)
