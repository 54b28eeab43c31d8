"""Have the scripted model make the everyday calls, as it would for a user: in turns, and through run_code."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from harness.checks import judge
from harness.drivers.exercise.names import words_of
from harness.drivers.exercise.order import USES, order_of
from harness.drivers.llm import answers
from harness.drivers.llm.answers import Reply
from harness.evidence.calls import Call
from harness.evidence.model import ModelRequest
from harness.steps import replies
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.kinds.tool import CODE_PRESET, DONE, in_one_turn
from harness.steps.calls.using import send_again
from harness.steps.context import Context

# Each turn makes every later request of its session longer.
TURNS_IN_A_SESSION = 20
# A tool that makes or starts something may rightly hold more after each call.
READS = re.compile(r"\b(list|get|read|search|find|show|count|stat|status|query|lookup|view)\b")
MOST_REPEATED = 5


async def do_some_work(explorer: Explorer, prompt: str) -> None:
    """What a plugin's tools and routes show is often what it has seen the host's own tools do."""
    sessions = explorer.examiner.caller.sessions
    session = await sessions.of()

    def using(name: str, **arguments: str) -> Callable[[ModelRequest], Reply | str]:
        is_hosts = ("tool", name) not in explorer.targets
        return lambda request: answers.call(name, arguments) if is_hosts and name in request.tools else DONE

    file = "docs/sample.txt"
    steps = [using("read", file_path=file), using("edit", file_path=file, old_string="steps", new_string="stairs")]
    options: dict[str, Any] = {"optional": True, "repeats": True, "approve": True, "answers": True}
    sessions.keep(await session.turn(prompt, *steps, DONE, **options))


async def use_through_the_model(context: Context, explorer: Explorer, regulars: Sequence[Call]) -> None:
    """In sessions that get no direct call, so that their logs are as a user's would be."""
    examiner, sessions = explorer.examiner, explorer.examiner.caller.sessions
    tools = list({call.input.name: call for call in reversed(regulars) if call.input.kind == "tool"}.values())[::-1]
    chosen = sorted([*tools, *(call for call in regulars if call.input.kind == "command")], key=regulars.index)
    earlier, broken = sessions.start_anew(), examiner.broken_turns
    for start in range(0, len(chosen), TURNS_IN_A_SESSION):
        sessions.start_anew()
        if examiner.broken_turns == broken:
            await send_again(explorer, chosen[start : start + TURNS_IN_A_SESSION], way="turn")
    if examiner.broken_turns == broken and CODE_PRESET in (await context.baseline()).presets:
        await _through_code(explorer, [call for call in tools if judge.did_its_work(call) and not call.input.preset])
    sessions.go_back(earlier)


async def _through_code(explorer: Explorer, calls: Sequence[Call]) -> None:
    """Its sandbox is slow to start, so one program makes all the calls. One that fails there is made alone."""
    examiner, caller = explorer.examiner, explorer.examiner.caller
    calls = [call for call in calls if call.input.target not in examiner.retired | examiner.failed and call.seconds < 1]
    if not calls:
        return
    inputs = [call.input.but(way="code") for call in calls]
    got = await examiner.unjudged(in_one_turn(caller, [await caller.filled(given) for given in inputs]))
    has_run = got is not None and any(answer.outcome == "answered" for answer in got)
    for given, answer in zip(inputs, got or (), strict=False):
        if answer.outcome == "answered":
            made = Call(
                number=len(caller.calls) + 1, plugin=caller.plugin, input=given, answer=answer, when=caller.when
            )
            examiner.calls[given.target].append(caller.keep(made))
        elif has_run or len(inputs) == 1 or answer.outcome == "invalid":
            await explorer.send(explorer.targets[given.target], given, again=True)


def reading_calls(explorer: Explorer, regulars: Sequence[Call]) -> Iterator[replies.Call]:
    failed = explorer.examiner.failed | explorer.examiner.retired
    tools = {
        call.input.name: call for call in regulars if call.input.kind == "tool" and call.input.target not in failed
    }
    reading = [call for name, call in tools.items() if READS.search(words_of(name)) and order_of(name) == USES]
    for call in [call for call in reading if judge.did_its_work(call) and not call.input.preset][:MOST_REPEATED]:
        yield replies.Call(call=call.input.name, arguments=call.input.value["arguments"])
