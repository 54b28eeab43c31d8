"""Cause what hooks listen for."""

import os
from collections.abc import Awaitable, Callable
from typing import Annotated, Literal, get_args

from harness.checks.contributions import PASS_IT_ON
from harness.drivers.host import observer
from harness.drivers.host.images import RED_SQUARE
from harness.drivers.host.presets import chat, main_preset
from harness.drivers.host.stand_in import Answer
from harness.drivers.llm.answers import Usage, http_error, max_tokens, say, stall
from harness.steps.context import Context
from harness.steps.keys import one_of
from harness.steps.session import TurnStep
from harness.steps.step import TrialStep
from harness.trials.hooks import checks as occasions
from harness.trials.hooks import heavy_use
from harness.trials.hooks.occasion import EASYGOING, HeldBack, Occasion

Name = Literal[
    "streamed reply",
    "work on files",
    "failed tool",
    "granted approval",
    "refused approval",
    "question",
    "sub-agent",
    "image",
    "output limit",
    "cancel",
    "model error",
    "retried error",
    "compaction",
    "full context",
    "two sessions",
]
NAMES: tuple[Name, ...] = get_args(Name)
MODEL_ERROR = "scripted trouble at the provider"


class Cause(TrialStep, TurnStep):
    """Cause something that hooks listen for. The host must get through it, whatever the plugin makes of it."""

    verb = "cause"
    cause: Annotated[Name, one_of(*NAMES)]
    """What happens."""

    async def take(self, context: Context) -> None:
        if context.track.session.unfinished:
            context.go_to(await context.rig.session(await main_preset(context.rig)))
        if not context.track.turns:
            context.track.add(await chat(context.track.session, "Say hello"))
        try:
            await CAUSES[self.cause](Occasion(context, self.cause))
        except HeldBack as held:
            if all(stop.lacks_its_service for stop in held.stops):
                await self._again_with_a_reply(context, held)
            raise

    async def _again_with_a_reply(self, context: Context, first: HeldBack) -> None:
        """It stays a suspect, as the real service's reply may be what the plugin goes by."""
        context.go_to(await context.rig.session(await main_preset(context.rig)))
        try:
            async with context.rig.guard.answering(Answer(200, body={})):
                await CAUSES[self.cause](Occasion(context, self.cause, is_answered=True))
        except HeldBack as again:
            if again.result.message == first.result.message:
                reason = f"{first.result.message}\nThat happens whether or not {first.stops[0].target} answers."
                context.mark("occasion", self.cause, "suspect", reason)


async def _streamed_reply(occasion: Occasion) -> None:
    text = "Here it is: 你好, **world** 🙂\n\n```js\nconst a = [1, 2]\n```"
    whole = await occasion.turn(say(text))
    split = say(text, reasoning="Let me think. 想一想。", usage=Usage(1200, 80, cached=4000), split=1)
    occasion.expect_no(occasions.split_problem(text, whole, await occasion.turn(split)))


async def _failed_tool(occasion: Occasion) -> None:
    await occasion.call("read", {"file_path": "没有 this file.txt"})


async def _approval(occasion: Occasion) -> None:
    rig, name = occasion.context.rig, f"dsh-e2e-{os.urandom(3).hex()}.txt"
    wider = {"sandbox_permissions": "danger-full-access", "justification": "To try an approval."}
    write = {"file_path": name, "content": "approved", **wider}
    ended = await occasion.call("write", write, approve=occasion.name == "granted approval")
    rows = [row for row in await rig.latest_rows(ended.session) if row["time"] >= int(ended.started * 1000)]
    outcomes = [row["data"]["outcome"] for row in rows if row["type"] == "approval/decided"]
    occasion.expect_no(occasions.approval_problem(ended, outcomes, was_written=(rig.home.workspace / name).exists()))


async def _question(occasion: Occasion) -> None:
    question = {"id": "colour", "question": "Which colour?", "options": [{"label": "Indigo"}, {"label": "红色"}]}
    ended = await occasion.call("ask_user_question", {"questions": [question]})
    occasion.expect_no(occasions.question_problem(ended, "Indigo"))


async def _subagent(occasion: Occasion) -> None:
    task = {"description": "Count the files", "prompt": f"Count the files ({os.urandom(3).hex()})."}
    occasion.expect_no(occasions.subagent_problem(await occasion.call("subagent", task)))


async def _image(occasion: Occasion) -> None:
    await occasion.turn("It is a red square.", images=[RED_SQUARE])
    if occasion.is_native:
        # Plugins take titles and memories from a session's first message.
        first = occasion.context.go_to(await occasion.new_session())
        first.add(await first.session.turn("What is this?", "A square.", images=[RED_SQUARE], **EASYGOING))
        await occasion.turn("It is red.")


async def _output_limit(occasion: Occasion) -> None:
    await occasion.turn(max_tokens("Once upon a", reasoning="This will be long."))


async def _cancel(occasion: Occasion) -> None:
    pending = await occasion.session.prompt("Take your time", stall("Let me"), **(EASYGOING | {"repeats": False}))
    if await pending.reaches_last_step():
        await occasion.session.cancel()
    occasion.judge(occasion.context.track.add(await pending.ended()))
    await occasion.turn("I am back.")


async def _model_error(occasion: Occasion) -> None:
    await occasion.turn(http_error(400, MODEL_ERROR), may_fail=True)
    await occasion.turn("I am back.")


async def _retried_error(occasion: Occasion) -> None:
    ended = await occasion.turn(http_error(500, MODEL_ERROR), may_fail=True)
    if ended.native_requests and MODEL_ERROR in ended.logged.error:
        occasion.expect_no(f"the request was not tried again after HTTP 500. {PASS_IT_ON}")


async def _compaction(occasion: Occasion) -> None:
    await occasion.turn("A long reply gives the summary something to shorten. " * 30)
    registered = await observer.inventory(occasion.context.rig, occasion.session.id) or []
    is_hosts = occasion.is_native and not any(
        (each.kind, each.name) == ("service", "compaction") for each in registered
    )
    occasion.expect_no(occasions.compaction_problem(await occasion.session.compact(), is_hosts=is_hosts))
    await occasion.turn("I remember the summary.")


CAUSES: dict[Name, Callable[[Occasion], Awaitable[None]]] = {
    "streamed reply": _streamed_reply,
    "work on files": heavy_use.work_on_files,
    "failed tool": _failed_tool,
    "granted approval": _approval,
    "refused approval": _approval,
    "question": _question,
    "sub-agent": _subagent,
    "image": _image,
    "output limit": _output_limit,
    "cancel": _cancel,
    "model error": _model_error,
    "retried error": _retried_error,
    "compaction": _compaction,
    "full context": heavy_use.fill_the_context,
    "two sessions": heavy_use.talk_in_two_sessions,
}
