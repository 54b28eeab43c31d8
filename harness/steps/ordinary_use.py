"""Ordinary use of the host, which must work whatever the plugin is for. The model answers all that it is asked."""

from harness.checks import turn
from harness.drivers.host.presets import chat
from harness.steps.context import Context, Written
from harness.steps.keys import Text
from harness.steps.session import TurnStep
from harness.steps.step import TrialStep


class Chat(TrialStep, TurnStep):
    """Send a prompt. Its turn must complete, however many requests a plugin makes of it."""

    verb = "chat"
    chat: Text
    """What the user says."""

    async def take(self, context: Context) -> None:
        context.expect(turn.completed(context.track.add(await chat(context.track.session, self.chat))))

    def authored(self, *, is_last: bool) -> list[Written]:
        return [{"prompt": self.chat}]
