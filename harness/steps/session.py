"""Make sessions, and run scripted turns in them."""

from collections.abc import Awaitable, Callable, Collection
from typing import Annotated, ClassVar, Literal, TypeVar

from pydantic import Field

from harness.checks import turn
from harness.drivers.host.presets import main_preset
from harness.drivers.host.turn import TurnOptions
from harness.drivers.llm.answers import Step as Answer
from harness.evidence.turn import Turn
from harness.steps.context import Context
from harness.steps.host import LATE_SECONDS
from harness.steps.keys import Name, Text, one_of
from harness.steps.replies import Replies
from harness.steps.step import Need, Step
from harness.steps.user import Images, UserKeys
from harness.system.errors import Halt
from harness.system.waiting import until

T = TypeVar("T")
ENDINGS = ("completed", "error", "aborted", "max-tokens", "blocked", "any")


async def await_preset(context: Context, preset: str) -> None:
    """A plugin may register its presets a while after the ready line."""

    async def is_listed() -> bool:
        return preset in await context.rig.presets()

    if context.plugin_name and not context.is_control:
        await until(is_listed, LATE_SECONDS)


async def with_preset(context: Context, preset: str, action: Callable[[str], Awaitable[T]]) -> T:
    await await_preset(context, preset)
    try:
        return await action(preset)
    except Halt as halt:
        if halt.symptom != "timeout" and context.rig.running and preset not in await context.rig.presets():
            absence = f"the host has no preset {preset!r}, only {', '.join(await context.rig.presets())}"
            halt.args, halt.symptom = ("\n".join(dict.fromkeys([absence, str(halt)])),), "lacking"
        raise


class New(Step):
    """Create a session. Later steps act on it."""

    verb = "new"
    new: Name | None = None
    """The session's preset. With no value it is `standard`, or the host's first preset if it lacks that."""
    name: Name | None = None
    """A name by which `use` and `open` can go back to this session."""

    async def take(self, context: Context) -> None:
        context.current = None
        preset = self.new or await main_preset(context.rig)
        context.go_to(await with_preset(context, preset, context.rig.session), self.name)

    @property
    def sought(self) -> Collection[str]:
        return [self.new] if self.new else []


class Use(Step):
    """Go back to an earlier session."""

    verb = "use"
    use: Name
    """The name that the step `new` gave the session."""

    async def take(self, context: Context) -> None:
        context.current = None
        context.current = context.find(self.use)


class Switch(Step):
    """Change the preset of a blank session, by the RPC that the page's picker calls."""

    verb = "switch"
    needs = "session"
    switch: Name
    """The new preset."""

    async def take(self, context: Context) -> None:
        await with_preset(context, self.switch, context.track.session.select_preset)
        context.track.switched = True

    @property
    def sought(self) -> Collection[str]:
        return [self.switch]


class TurnStep(Step):
    """A step that runs a turn in the current session."""

    needs: ClassVar[Need] = "session"

    @property
    def stalls(self) -> bool:
        return False


class ScriptedTurn(TurnStep, UserKeys):
    replies: Replies = Field(default_factory=list)
    """One reply for each request that the host or an engine sends to the model.

    Without any, the model says one new sentence.
    """
    ends: Annotated[Literal["completed", "error", "aborted", "max-tokens", "blocked", "any"], one_of(*ENDINGS)] = (
        "completed"
    )
    """How the turn must end."""

    @property
    def stalls(self) -> bool:
        return bool(self.replies) and self.replies[-1].stall is not None

    def scripted(self, context: Context) -> list[Answer]:
        return [reply.scripted(context) for reply in self.replies]

    def options(self, context: Context) -> TurnOptions:
        asks_for_something = self.replies or self.subagents or self.answers or self.approve is not None
        return super().options(context) | {"optional": not asks_for_something}

    def judge(self, context: Context, ended: Turn) -> None:
        context.track.add(ended)
        context.broke_off = self.ends != "completed" or ended.logged.ending != "completed"
        if self.ends != "any":
            result = turn.ended_as(ended, self.ends)
            context.expect(result if self.ends == "completed" else result.showing("unmet"))


class Prompt(ScriptedTurn):
    """Send a prompt and wait for its turn to end, or for a last reply that stalls."""

    verb = "prompt"
    prompt: Text
    """What the user says."""
    images: Images = Field(default_factory=list)
    """Images to attach. Give files relative to this one, or `data:` URLs."""

    async def take(self, context: Context) -> None:
        track, prompt = context.track, str(context.fill(self.prompt))
        pending = await track.session.prompt(
            prompt, *self.scripted(context), images=self.images, **self.options(context)
        )
        if self.stalls:
            await pending.reached_last_step()
            track.stalled = pending
        else:
            self.judge(context, await pending.ended())


class Cancel(Step):
    """Cancel the turn that a stalled reply keeps running. It must end as aborted."""

    verb = "cancel"
    needs = "session"
    cancel: None = None

    async def take(self, context: Context) -> None:
        context.expect(turn.ended_as(await context.cancel(context.track), "aborted"))
