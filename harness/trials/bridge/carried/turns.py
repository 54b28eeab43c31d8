"""The features that show within the turns of one session."""

import sys
from collections.abc import AsyncIterator, Callable
from typing import Annotated, Any, Literal, get_args

from harness.checks import carried
from harness.checks.result import Result
from harness.drivers.acp import samples
from harness.drivers.acp.samples import mark
from harness.drivers.host.images import RED_SQUARE
from harness.drivers.llm.answers import Step as Answer
from harness.drivers.llm.answers import call, max_tokens
from harness.evidence.relayed import Relayed
from harness.steps.context import Context
from harness.steps.engine import Conversation, relayed
from harness.steps.keys import one_of
from harness.steps.session import TurnStep
from harness.trials.bridge.carried.feature import FeatureStep

InTurn = Literal[
    "long-replies", "thoughts", "plans", "stop-reasons", "errors", "images", "files", "permissions", "fs", "terminal"
]
DONE = "Done."
EXIT_CODE = 7


async def _turn(context: Context, *answers: Answer, prompt: str = "Do as scripted.", **options: Any) -> Relayed:
    turn = await Conversation(context).turn(f"{prompt} ({mark()})", *answers, **options)
    return await relayed(context, turn)


async def _long_replies(context: Context) -> AsyncIterator[Result]:
    yield carried.exact_text(await _turn(context, samples.long_reply(), prompt=f"Explain this:\n{samples.AWKWARD}"))


async def _thoughts(context: Context) -> AsyncIterator[Result]:
    yield carried.thoughts_shown(await _turn(context, samples.thoughtful_reply()))


async def _plans(context: Context) -> AsyncIterator[Result]:
    def plan(*statuses: str) -> dict[str, Any]:
        pairs = zip(tasks, statuses, strict=False)
        entries = [{"content": task, "priority": "medium", "status": status} for task, status in pairs]
        return {"sessionUpdate": "plan", "entries": entries}

    tasks = [f"Task {mark()}", f"Task {mark()}"]
    sending = call("update", {"updates": [plan("in_progress"), plan("completed", "pending")]})
    yield carried.plan_shown(await _turn(context, sending, DONE))


async def _stop_reasons(context: Context) -> AsyncIterator[Result]:
    context.broke_off = True
    stops = [call("stop", {"reason": reason}) for reason in ("refusal", "max_turn_requests")]
    for answer in (max_tokens(f"It begins with {mark()} and"), *stops):
        yield carried.stop_reason_shown(await _turn(context, answer))


async def _errors(context: Context) -> AsyncIterator[Result]:
    context.broke_off = True
    # The host or the bridge may try again.
    failures = [call("fail", {"message": f"Scripted failure {mark()}"})] * 10
    yield carried.error_told(await _turn(context, *failures))


async def _images(context: Context) -> AsyncIterator[Result]:
    yield carried.image_delivered(await _turn(context, DONE, images=[RED_SQUARE]))


async def _files(context: Context) -> AsyncIterator[Result]:
    name, content = f"{mark()}.txt", mark()
    yield carried.file_delivered(await _turn(context, DONE, files={name: content.encode()}), name, content)


async def _permissions(context: Context) -> AsyncIterator[Result]:
    for granted in (True, False):
        file = context.rig.home.workspace / f"{mark()}.txt"
        writing = call("write", {"path": str(file), "content": "Allowed."})
        seen = await _turn(context, writing, DONE, approve=granted, answers=["Allow" if granted else "Reject"])
        yield carried.permission_relayed(seen, granted=granted, tool_ran=file.exists())


async def _fs(context: Context) -> AsyncIterator[Result]:
    source, target = (context.rig.home.workspace / f"文件 {mark()}.txt" for _ in range(2))
    lines = [f"第{number}行 {mark()}\n" for number in range(1, 5)]
    source.write_bytes("".join(lines).encode())
    reads = [call("read", {"path": str(source)}), call("read", {"path": str(source), "line": 2, "limit": 2})]
    seen = await _turn(context, *reads, call("client_write", {"path": str(target), "content": f"写 {mark()}"}), DONE)
    yield carried.file_read(seen, "".join(lines), "".join(lines[1:3]))
    yield carried.file_written(seen, target.read_text("utf-8", "replace") if target.exists() else None)


async def _terminal(context: Context) -> AsyncIterator[Result]:
    word, value = f"two {mark()}", mark()
    program = f"import os, sys; print(sys.argv[1], os.environ.get('MARK')); sys.exit({EXIT_CODE})"
    launch = {"command": sys.executable, "args": ["-S", "-c", program, word], "env": [{"name": "MARK", "value": value}]}
    yield carried.terminal_ran(await _turn(context, call("terminal", launch), DONE), f"{word} {value}", EXIT_CODE)


TRIALS: dict[InTurn, tuple[Callable[[Context], AsyncIterator[Result]], str]] = {
    "long-replies": (_long_replies, "bridge.text"),
    "thoughts": (_thoughts, "bridge.thoughts"),
    "plans": (_plans, "bridge.plan"),
    "stop-reasons": (_stop_reasons, "bridge.stop_reason"),
    "errors": (_errors, "bridge.error"),
    "images": (_images, "bridge.image"),
    "files": (_files, "bridge.file"),
    "permissions": (_permissions, "bridge.permission"),
    "fs": (_fs, "bridge.fs"),
    "terminal": (_terminal, "bridge.terminal"),
}


class Carries(FeatureStep, TurnStep):
    """Run turns that send one feature of ACP through the bridge, and compare both ends."""

    verb = "carries"
    carries: Annotated[InTurn, one_of(*get_args(InTurn))]
    """The feature."""

    @property
    def names(self) -> tuple[str, str]:
        return self.carries, TRIALS[self.carries][1]

    def trial(self, context: Context) -> AsyncIterator[Result]:
        return TRIALS[self.carries][0](context)
