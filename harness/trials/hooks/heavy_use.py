"""Occasions of real work: the host's tools one after another, a context that fills up, and two sessions at once."""

import asyncio
import os
import re
import sys
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from harness.checks.judge.signs import cut
from harness.drivers.host import observer
from harness.drivers.host.home import write_files
from harness.drivers.host.session import Session
from harness.drivers.llm.answers import Reply, Usage, call
from harness.evidence.contribution import Use
from harness.evidence.turn import Turn
from harness.steps.context import Context
from harness.trials.hooks import checks
from harness.trials.hooks.occasion import EASYGOING, USUAL_USAGE, Occasion

# The tokens that the provider reports: few, and then nearly all of a context of 128,000, 200,000 and 1,000,000.
FILLS = (10_000, 120_000, 190_000, 900_000)
STEPS_PER_FILL = 4
# The ways to the provider's figures. For a plugin that names none, a full context is like an empty one.
WAYS_TO_USAGE = re.compile(r"""[.{,'"] ?usage\b|[a-z]Tokens|token(Meter|Usage)|context(Window|Pressure)|compaction/""")
FILE = "src/灯塔 lamp.js"


async def work_on_files(occasion: Occasion) -> None:
    """Each file tool is used thrice, by which it shows whether a listener fails at every use."""
    shell, steps = "pwsh" if sys.platform == "win32" else "bash", list[tuple[str, dict[str, Any]]]()
    for path in (FILE, "notes/plan.md", str(occasion.context.rig.home.workspace / "lamp.json")):
        steps.append(("write", {"file_path": path, "content": '"The lamp is off."\n'}))
        steps.append(("read", {"file_path": path}))
        steps.append(("edit", {"file_path": path, "old_string": "off", "new_string": "lit"}))
    todos = [{"content": "Light the lamp", "status": "completed"}, {"content": "刷漆", "status": "in_progress"}]
    others: dict[str, dict[str, Any]] = {
        "glob": {"pattern": "docs/*.md"},
        "grep": {"pattern": "lamp", "path": "notes"},
        "todo_write": {"todos": todos},
        shell: {"description": "Show the state of the lamp", "command": "echo lit"},
    }
    # Models make several calls in one step.
    batches = [steps[0::3], steps[1::3], steps[2::3], *([each] for each in others.items())]
    await occasion.calls(
        Reply("On it.", tuple(call(*each).calls[0] for each in batch), usage=USUAL_USAGE) for batch in batches
    )


async def fill_the_context(occasion: Occasion) -> None:
    context, rig = occasion.context, occasion.context.rig
    context.go_to(await occasion.new_session())
    write_files(rig.home.workspace, {f"parts/{number}.txt": "lit\n" for number in range(len(FILLS) * STEPS_PER_FILL)})
    marks: list[int] = []

    def reading() -> Iterator[Reply]:
        """What a plugin adds after one of these replies, it adds before the next is asked for."""
        for index, tokens in enumerate(FILLS):
            marks.append(len(observer.uses(rig)))
            for number in range(index * STEPS_PER_FILL, (index + 1) * STEPS_PER_FILL):
                usage = Usage(tokens // 10 + number, 60, cached=tokens - tokens // 10)
                yield call("read", {"file_path": f"parts/{number}.txt"}, usage=usage)
        marks.append(len(observer.uses(rig)))

    ended, uses = await occasion.calls(reading()), observer.uses(rig)
    # Only what the host has kept takes up room.
    kept = "\n".join(request.text for request in ended.native_requests[-1:])
    added = [[each for each in uses[a:b] if _is_kept(each, context, kept)] for a, b in pairwise(marks)]
    if found := checks.piling_up(added, STEPS_PER_FILL):
        use, index = found
        when = f"once the provider reports {FILLS[index]:,} tokens, " * bool(index)
        reason = f"{when}it adds the same text again at every step of a turn, and each copy stays in the context"
        await _suspect(context, use.kind, use.name, reason, f"the text: {cut(use.value, 160)!r}")


def _is_kept(use: Use, context: Context, conversation: str) -> bool:
    return (
        use.plugin == context.plugin_name
        and isinstance(use.value, str)
        and bool(use.value)
        and use.value in conversation
    )


async def talk_in_two_sessions(occasion: Occasion) -> None:
    """A plugin may carry words from one session to another on purpose. Then it does so one after the other, too."""
    sessions = [await occasion.new_session() for _ in range(2)]
    first_use = len(observer.uses(occasion.context.rig))
    # Neither may be left running when the other fails.
    turns = [asyncio.ensure_future(_turn_with_nonce(occasion, each)) for each in sessions]
    await asyncio.gather(*turns, return_exceptions=True)
    together = dict(each.result() for each in turns)
    for ended in together.values():
        occasion.judge(ended)
    if not (crossed := checks.crossed_text(together)):
        return
    sessions = [await occasion.new_session() for _ in range(2)]
    if checks.crossed_text(dict([await _turn_with_nonce(occasion, each) for each in sessions])):
        return
    context = occasion.context
    uses = (
        each for each in observer.uses(context.rig, first_use) if any(nonce in str(each.value) for nonce in together)
    )
    # With a companion, only what a callback of the plugin's has given shows that it is the one.
    use = next((each for each in uses if each.plugin == context.plugin_name), None)
    if use or len(context.rig.installed) == 1:
        reason = f"while two sessions run at once, {crossed}\nOne after the other, they stay apart."
        await _suspect(context, *((use.kind, use.name) if use else ("state", "that sessions share")), reason)


async def _turn_with_nonce(occasion: Occasion, session: Session) -> tuple[str, Turn]:
    nonce = os.urandom(6).hex()
    steps = await occasion.calling(
        [call("glob", {"pattern": f"docs/{number}*"}) for number in range(2)], f"It is {nonce}."
    )
    return nonce, await session.turn(f"Find the lamp {nonce}", steps, **EASYGOING)


async def _suspect(context: Context, kind: str, name: str, reason: str, *more: str) -> None:
    callbacks = await observer.callbacks(context.rig, context.plugin_name or "")
    lines = [each.source_line for each in callbacks if (each.kind, each.name) == (kind, name)]
    context.mark(kind, name, "suspect", "\n".join([reason, *lines, *more]))
