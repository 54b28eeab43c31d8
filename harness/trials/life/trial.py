"""Ordinary use with the plugin installed, then a restart and its removal."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from harness.run.plan import RunSoFar, Stage
from harness.run.trial import Subject, Trial
from harness.steps.calls.inventory import Tally
from harness.steps.context import Context
from harness.steps.life_cycle import Leftovers, Start, Stop
from harness.steps.logs import Export, Exports, Histories
from harness.steps.ordinary_use import Chat
from harness.steps.page import Page
from harness.steps.plugin import Remove
from harness.steps.session import New, Use
from harness.trials.life.bundle import Bundle
from harness.trials.life.presets import Presets
from harness.trials.life.steps import BuiltInCall, OldSession, Resume

MAIN = "main"


class LifeTrial(Trial):
    """`pinned` are the stages of the config's expectations that call nothing."""

    name = "life"
    cost = 8

    def __init__(self, pinned: Sequence[Stage] = ()) -> None:
        self._pinned = pinned

    async def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        talk = [New(name=MAIN), Chat(chat="Say hello"), BuiltInCall(), Chat(chat="Say goodbye")]
        yield (turns := Stage("run turns and a built-in tool call", talk))
        yield Stage("start every preset and compare the tools", [Presets()], [turns])
        yield Stage("resume a session from before the install", [OldSession()], [turns])
        yield Stage("load the page", [Page(), Bundle()])
        for stage in self._pinned:
            yield replace(stage, needs=[turns])
        exporting = [Exports(), Use(use=MAIN), Export()]
        yield (export := Stage("export the sessions", exporting, [turns]))
        yield (restart := Stage("restart the host and open the history", [Stop(), Start(), Histories()], [export]))
        yield Stage("resume the session", [Use(use=MAIN), Resume()], [restart])
        yield Stage("see which of its listeners ran", [Tally()], [turns])
        yield (again := Stage("export the resumed session", exporting, [restart]))
        yield (remove := Stage("remove the plugin", [Stop(), Remove()], [again]))
        yield Stage("restart and open the history without it", [Start(), Histories()], [remove])
        yield Stage("look for files and processes left behind", [Stop(), Leftovers()])

    def summary(self, context: Context) -> str:
        if context.troubled:
            return "from its install to its removal"
        return "installs and starts" if context.plugin_name else "installs, starts, resumes and is removed cleanly"
