"""Tools, which the model calls."""

import asyncio
import functools
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from harness.drivers.exercise.patience import patiently
from harness.drivers.host import observer
from harness.drivers.host.session import Session
from harness.drivers.host.user import User
from harness.drivers.llm.answers import Reply, call
from harness.drivers.llm.script import HALF_SURROGATE
from harness.evidence.calls import Answer, Input, Outcome
from harness.evidence.model import ModelRequest
from harness.session_log.turns import LoggedCall
from harness.steps.calls.kinds.by_schema import KindWithSchema
from harness.steps.calls.kinds.kind import shown

if TYPE_CHECKING:
    from harness.steps.calls.caller import Caller

CODE_PRESET = "ptc"
RUN_CODE = "run_code"
DONE = "That was all."
HIDDEN = "its `when` condition does not hold in this session, so the host hides it"
OUTCOMES: dict[str | None, Outcome] = {"INVALID_TOOL_OUTPUT": "invalid", "UNKNOWN_TOOL": "unusable"}
# Most calls have ended by then. One that has not may be asking the user.
ASKING_SECONDS = 0.2


class ToolKind(KindWithSchema):
    async def send(self, caller: "Caller", given: Input) -> Answer:
        session, is_direct = await caller.sessions.of(given.preset), given.way == "direct"
        answer = await _directly(caller, session, given) if is_direct else (await in_one_turn(caller, [given]))[0]
        listed = await observer.inventory(caller.rig, session.id) if answer.outcome == "unusable" else None
        if not any((each.kind, each.name) == given.target and each.is_conditional for each in listed or ()):
            return answer
        # The host asks for a tool's condition only in a turn.
        answer = (await in_one_turn(caller, [given]))[0] if is_direct else answer
        return Answer(outcome="refused", text=HIDDEN) if answer.outcome == "unusable" else answer

    def shown(self, given: Input) -> str:
        return f"{given.name} {shown(given.value['arguments'])}"

    def authored(self, given: Input) -> dict[str, Any]:
        preset = CODE_PRESET if given.way == "code" else given.preset
        return {"call": given.name, "arguments": given.value["arguments"], "any_answer": True, "preset": preset or None}


async def _directly(caller: "Caller", session: Session, given: Input) -> Answer:
    rig, question = caller.rig, {"session": session.id, "name": given.name, "arguments": given.value["arguments"]}
    caller.sessions.called_directly.add(session.id)
    work = asyncio.ensure_future(observer.ask(rig, "invoke", dict[str, Any], **question))
    has_ended = (await asyncio.wait([work], timeout=ASKING_SECONDS))[0]
    replies = [] if has_ended else [asyncio.ensure_future(User(True, True).attend(rig.host.client, session.id))]
    try:
        result = await patiently(rig, work, "tool", functools.partial(observer.ask, rig, "cancelInvoked", object))
    finally:
        for task in replies:
            task.cancel()
        await asyncio.gather(*replies, return_exceptions=True)
    if result is None:
        return Answer(outcome="refused", text="the host did not take the call outside a turn")
    outcome = OUTCOMES.get(result["error_code"], "refused") if result["is_error"] else "answered"
    is_cut = not result["is_well_formed"]
    return Answer(outcome=outcome, text=result["text"], has_half_surrogate=is_cut, needs_turn=result["needs_turn"])


async def in_one_turn(caller: "Caller", inputs: Sequence[Input]) -> list[Answer]:
    """Have the scripted model make the calls. Only a program in run_code makes more than one."""
    first = inputs[0]
    session = await caller.sessions.of(CODE_PRESET if first.way == "code" else first.preset)

    def calling(request: ModelRequest) -> Reply:
        if request.tools != (RUN_CODE,):
            return call(first.name, first.value["arguments"])
        calls = (f"tools[{json.dumps(each.name)}]({json.dumps(each.value['arguments'])})" for each in inputs)
        code = ";\n".join(f"await {each}.catch(() => {{}})" for each in calls)
        return call(RUN_CODE, {"description": "Try the tools", "code": code})

    options: dict[str, Any] = {"optional": True, "repeats": True, "approve": True, "answers": True}
    pending = await session.prompt(f"Try {first.name}", calling, DONE, **options)
    turn = await patiently(caller.rig, pending.ended(), "tool", session.cancel)
    caller.sessions.keep(turn)
    logged = [inner for outer in turn.logged.calls for inner in (outer.nested if outer.name == RUN_CODE else [outer])]
    unmade = Answer(outcome="refused", text=turn.logged.error or "the turn ended before the call was made")
    return [_answer(logged[index]) if index < len(logged) else unmade for index in range(len(inputs))]


def _answer(result: LoggedCall) -> Answer:
    text = result.result or ""
    outcome = OUTCOMES.get(result.error_code, "refused") if result.is_error else "answered"
    return Answer(
        outcome=outcome, text=HALF_SURROGATE.sub("\ufffd", text), has_half_surrogate=bool(HALF_SURROGATE.search(text))
    )
