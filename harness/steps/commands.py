"""Run slash commands."""

from collections.abc import Collection

from pydantic import Field

from harness.checks import command
from harness.steps.calls.judged import CallingStep
from harness.steps.context import Context
from harness.steps.keys import Text, WithText
from harness.steps.session import ScriptedTurn
from harness.steps.step import Step
from harness.steps.user import Images


class Command(ScriptedTurn, CallingStep, WithText):
    """Run a slash command. `replies` are for the turn that it starts, which the step waits for."""

    verb = "command"
    command: Text
    """The whole line, such as `/notes list`."""
    error: bool = False
    """If this is true, the command must refuse. Otherwise it must succeed."""
    images: Images = Field(default_factory=list)
    """Images to attach. Give files relative to this one, or `data:` URLs."""

    async def take(self, context: Context) -> None:
        session, line = context.track.session, str(context.fill(self.command))
        if self.any_answer:
            name, *words = line.removeprefix("/").split(" ", 1)
            await self.judged(context, ("command",), name, {"words": words})
            return
        run = await session.command(line, *self.scripted(context), images=self.images, **self.options(context))
        known = await session.commands() if run.outcome == "unknown" else ()
        context.expect(command.answered(run, self.wanted(context.fill), error=self.error, known=known))
        self.keep_from(context, run.text)
        if run.turn:
            self.judge(context, run.turn)

    @property
    def sought(self) -> Collection[str]:
        return [self.command.split()[0].removeprefix("/")]


class Compact(Step):
    """Compact the session's history with `/compact`. The history must be longer than the summary."""

    verb = "compact"
    needs = "session"
    compact: Text | None = None
    """The model's summary."""

    async def take(self, context: Context) -> None:
        summary = [str(context.fill(self.compact))] if self.compact else []
        context.expect(command.compacted(await context.track.session.compact(*summary)))
