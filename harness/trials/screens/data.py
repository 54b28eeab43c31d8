"""Give the plugin's screens something to show: a conversation, the calls of its tools and commands, and its data."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from harness.checks import turn
from harness.drivers.exercise.order import CREATES, DESTROYS, order_of
from harness.drivers.host.presets import MOST_REQUESTS, chat, main_preset
from harness.drivers.llm import answers
from harness.drivers.llm.answers import Usage, call, http_error, say
from harness.evidence.contribution import Registered
from harness.evidence.model import ModelRequest
from harness.evidence.slots import Entry
from harness.steps.calls.examiner import examiner_of
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.strangers import SESSION_TEXT
from harness.steps.calls.target import Target
from harness.steps.calls.using import in_order
from harness.steps.calls.verbs import Exercise
from harness.steps.context import Context, Written
from harness.steps.page import Send
from harness.steps.replies import Reply
from harness.steps.step import Step, TrialStep
from harness.trials.screens.steps import Tour

# The same in every run, so that two runs' pictures can be compared.
PROMPT = f"Say hello, and remember {SESSION_TEXT}"
REPLY = "## Hello\n\nHere is **a list**:\n\n- one\n- 二\n\n```js\nconst answer = 42\n```"
USAGE = Usage(1200, 80, cached=9000)
THINKS_ON = answers.Reply("Let me", ending="stall", reasoning="This takes some thought.")
EASYGOING: dict[str, Any] = {"optional": True, "approve": True, "answers": True}
MOST_TOOLS = 12
CARDS = ("tool.call.toolview", "conversation.chat.commandview")
FILE = "dsh-e2e-card.txt"
# For a plugin that draws the card of one of the host's tools.
HOST_CALLS: dict[str, dict[str, str]] = {
    "write": {"file_path": FILE, "content": "one\n二\n"},
    "read": {"file_path": FILE},
    "edit": {"file_path": FILE, "old_string": "one", "new_string": "1"},
    "glob": {"pattern": FILE},
    "grep": {"pattern": "二", "path": FILE},
    "bash": {"command": "echo one", "description": "Say one"},
}


class Greet(TrialStep):
    """Run the turn that the screens show. The made-up calls use its session too."""

    verb = "greet"
    greet: None = None

    async def take(self, context: Context) -> None:
        session = context.track.session
        if not context.is_control:
            (await examiner_of(context)).caller.sessions.use(session)
        ended = await session.turn(
            PROMPT, *[say(REPLY, usage=USAGE)] * MOST_REQUESTS, optional=True, approve=True, answers=True
        )
        context.expect(turn.completed(context.track.add(ended)))

    def authored(self, *, is_last: bool) -> list[Written]:
        return [{"prompt": PROMPT}]


class WatchATurn(TrialStep):
    """Look at the conversation while the model thinks and works, and after a cancel and an error of the provider."""

    verb = "watch_a_turn"
    needs = "page"
    watch_a_turn: None = None

    async def take(self, context: Context) -> None:
        if context.is_control:
            return
        shown, session = context.page.last_session, await context.rig.session(await main_preset(context.rig))
        await chat(session, "Say hello")
        context.page.last_session = session
        await Tour(visit="conversation", world="before a turn").take(context)

        def read(request: ModelRequest) -> answers.Reply:
            reading = call("read", {"file_path": "README.md"}, reasoning="Let me look. 看一看。", usage=USAGE)
            return reading if "read" in request.tools else THINKS_ON

        pending = await session.prompt("Take your time", read, THINKS_ON, **EASYGOING)
        if await pending.reaches_last_step():
            try:
                await Tour(visit="conversation", world="while a turn runs").take(context)
            finally:
                await session.cancel()
        await pending.ended()
        await session.turn("Try again", http_error(400, "scripted trouble at the provider"), repeats=True, **EASYGOING)
        await Tour(visit="conversation", world="after a cancelled turn and one that failed").take(context)
        context.broke_off, context.page.last_session = True, shown

    def authored(self, *, is_last: bool) -> list[Written] | None:
        return None if is_last else []


class UseForTheScreens(TrialStep, Exercise):
    """How far each contribution works is for the trial `calls` to say. One that has a card gets more inputs."""

    has_card: bool = False

    async def use(self, explorer: Explorer, target: Target) -> None:
        target.needs_turn = target.kind.name == "tool"
        await explorer.use_first(target, most=6 if self.has_card else 2)

    def conclude(self, explorer: Explorer) -> None:
        pass

    def authored(self, *, is_last: bool) -> list[Written]:
        return [{"exercise": self.exercise, "names": self.names, "inputs": "all" if self.has_card else "full"}]


def storing_calls(inventory: Sequence[Registered], skip: Collection[str]) -> list[Step]:
    """For a plugin that shows nothing in a conversation, only the calls that may store something matter."""
    own = _callable(inventory, skip)
    makers = [each for each in own if order_of(each.name) == CREATES] or own
    return list(_using([each for each in makers if order_of(each.name) != DESTROYS][:MOST_TOOLS]))


def watched_calls(inventory: Sequence[Registered], entries: Sequence[Entry], skip: Collection[str]) -> list[Step]:
    """Any of its components may show what its tools do while they run."""
    own, cards = _callable(inventory, skip), {entry.key for entry in entries if entry.slot in CARDS}
    plain = [each for each in own if each.name not in cards and order_of(each.name) != DESTROYS][:MOST_TOOLS]
    steps = [*_using(plain), *_using([each for each in own if each.name in cards][:MOST_TOOLS], has_card=True)]
    if hosts := [name for name in HOST_CALLS if name in cards and all(each.name != name for each in inventory)]:
        replies = [Reply(call=name, arguments=dict(HOST_CALLS[name])) for name in dict.fromkeys(["write", *hosts])]
        steps.insert(0, Send(send="Use the host's tools", replies=[*replies, Reply(text="Done.")], ends="any"))
    return steps


def _callable(inventory: Sequence[Registered], skip: Collection[str]) -> list[Registered]:
    listed = (each for each in in_order(inventory) if each.kind in ("tool", "command"))
    return [each for each in listed if each.plugin and each.label not in skip]


def _using(chosen: Sequence[Registered], *, has_card: bool = False) -> Iterator[Step]:
    for kind in ("tool", "command"):
        if names := [each.name for each in chosen if each.kind == kind]:
            yield UseForTheScreens(exercise=kind, names=names, has_card=has_card)
