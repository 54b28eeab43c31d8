"""Cause what hooks listen for."""

import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Unpack, get_args

from harness.checks import judge
from harness.checks.result import Result
from harness.drivers.host import observer
from harness.drivers.host.images import RED_SQUARE, Images
from harness.drivers.host.presets import chat, main_preset
from harness.drivers.host.session import Session
from harness.drivers.host.turn import TurnOptions
from harness.drivers.llm.answers import Reply, Usage, call, http_error, max_tokens, say, stall
from harness.drivers.llm.answers import Step as Answer
from harness.evidence.model import ModelRequest
from harness.evidence.turn import Turn
from harness.steps.context import Context, Stopped
from harness.steps.keys import one_of
from harness.steps.session import TurnStep
from harness.steps.step import TrialStep
from harness.trials.hooks import checks as occasions

Name = Literal[
    "streamed reply",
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
]
NAMES: tuple[Name, ...] = get_args(Name)
MODEL_ERROR = "scripted trouble at the provider"
EASYGOING: TurnOptions = {"optional": True, "repeats": True, "approve": True, "answers": True}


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
        await CAUSES[self.cause](Occasion(context, self.cause))


@dataclass
class Occasion:
    context: Context
    name: str

    @property
    def session(self) -> Session:
        return self.context.track.session

    @property
    def is_native(self) -> bool:
        """Otherwise a bridge answers, which need not take images or compact as the host does."""
        return any(turn.native_requests for turn in self.context.track.turns)

    async def turn(
        self, first: Answer, *, images: Images = (), may_fail: bool = False, **options: Unpack[TurnOptions]
    ) -> Turn:
        prompt = f"Let us try this: {self.name} ({os.urandom(3).hex()})"
        ended = await self.session.turn(prompt, first, "Done.", images=images, **(EASYGOING | options))
        self.judge(ended, may_fail)
        return ended

    def judge(self, ended: Turn, may_fail: bool = False) -> None:
        self.context.track.add(ended)
        if ended.logged.ending == "error" and not may_fail:
            self._excuse(ended.logged.error)
        self._expect(occasions.got_through(self.name, ended, may_fail=may_fail or not self.is_native))

    def _excuse(self, error: str) -> None:
        """A plugin that lacks a key or a service may well refuse a turn."""
        thrown = observer.thrown(self.context.rig)
        refusals = [each.message for each in thrown if judge.nature_of(each) == "refusal" and each.file]
        if refusal := next((each for each in refusals if each and each in error), ""):
            self.context.note(f"the plugin refuses the turn of the occasion {self.name!r}: {refusal}")
            raise Stopped

    def _expect(self, result: Result) -> None:
        if not result and self.context.rig.guard.has_stopped:
            self.context.note(f"the guard held the plugin back, so this is not judged: {result.message}")
            raise Stopped
        self.context.expect(result)

    def expect_no(self, problem: str) -> None:
        if not problem:
            return
        self._expect(occasions.holds(self.name, problem))

    async def call(self, tool: str, arguments: dict[str, Any], **options: Unpack[TurnOptions]) -> Turn:
        """Only the host's own tool is called: an engine's or a plugin's of that name may do anything."""
        known = {(run.offered or {}).get(tool) for run in (await self.context.baseline()).presets.values()}

        def step(request: ModelRequest) -> Reply:
            if request.party == "host" and any(
                each.name == tool and each.description in known for each in request.schemas
            ):
                return call(tool, arguments)
            self.context.note(f"no {self.name} was caused, as the model is not offered the host's {tool}")
            return say("Done.")

        return await self.turn(step, **options)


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
        context = occasion.context
        first = context.go_to(await context.rig.session(await main_preset(context.rig)))
        first.add(await first.session.turn("What is this?", "A square.", images=[RED_SQUARE], **EASYGOING))
        await occasion.turn("It is red.")


async def _output_limit(occasion: Occasion) -> None:
    await occasion.turn(max_tokens("Once upon a", reasoning="This will be long."))


async def _cancel(occasion: Occasion) -> None:
    pending = await occasion.session.prompt("Take your time", stall("Let me"), **(EASYGOING | {"repeats": False}))
    if await pending.reaches_last_step():
        await occasion.session.cancel()
    occasion.judge(await pending.ended())
    await occasion.turn("I am back.")


async def _model_error(occasion: Occasion) -> None:
    await occasion.turn(http_error(400, MODEL_ERROR), may_fail=True)
    await occasion.turn("I am back.")


async def _retried_error(occasion: Occasion) -> None:
    ended = await occasion.turn(http_error(500, MODEL_ERROR), may_fail=True)
    if ended.native_requests and MODEL_ERROR in ended.logged.error:
        occasion.expect_no(f"the request was not tried again after HTTP 500. {occasions.HINT}")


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
}
