"""Ordinary use with the plugin installed, then a restart and its removal."""

from collections.abc import AsyncIterator, Iterator, Sequence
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
from harness.trials.life.costs import Footprints, StartCosts, TurnCosts
from harness.trials.life.dead import StoredFiles, WaitingParts
from harness.trials.life.history import WAYS_TO_HISTORY, ManySessions, TurnsWithHistory
from harness.trials.life.presets import Presets
from harness.trials.life.steps import BuiltInCall, OldSession, Resume

MAIN = "main"
# The page's load asks the host nothing in which one of these takes part.
UNSEEN_BY_THE_PAGE = {"tool", "timer", "prompt section", "prompt context", "prompt variable"}


class LifeTrial(Trial):
    """`pinned` are the stages of the config's expectations that call nothing."""

    name = "life"
    needs = ("errors", "rows")
    cost = 8

    def __init__(self, pinned: Sequence[Stage] = ()) -> None:
        self._pinned = pinned

    async def stages(self, subject: Subject, run: RunSoFar) -> AsyncIterator[Stage]:
        kinds = subject.listed_kinds
        has_page = bool(
            subject.package.client or subject.package.client_file or not kinds or kinds - UNSEEN_BY_THE_PAGE
        )
        for stage in self.chosen_stages(page=has_page, many_sessions=await run.context.has_in_code(WAYS_TO_HISTORY)):
            yield stage

    def chosen_stages(self, *, page: bool, many_sessions: bool) -> Iterator[Stage]:
        talk = [New(name=MAIN), Chat(chat="Say hello"), BuiltInCall(), Chat(chat="Say goodbye"), TurnCosts()]
        yield (turns := Stage("run turns and a built-in tool call", talk))
        yield Stage("start every preset and compare the tools", [Presets()], [turns])
        yield Stage("resume a session from before the install", [OldSession()], [turns])
        yield from [Stage("load the page", [Page(), Bundle()])] * page
        yield Stage("see what never starts or is never read", [WaitingParts(), StoredFiles()], [turns])
        yield from (replace(stage, needs=[turns]) for stage in self._pinned)
        exporting = [Exports(), Use(use=MAIN), Export()]
        yield (export := Stage("export the sessions", exporting, [turns]))

        measure = StartCosts(footprints=Footprints(many_sessions=many_sessions))
        restarting = [Stop(), *[ManySessions()] * many_sessions, Start(), measure, Histories()]
        yield (restart := Stage("restart the host and open the history", restarting, [export]))
        yield (resumed := Stage("resume the session", [Use(use=MAIN), Resume(), TurnCosts()], [restart]))
        yield from [Stage("run turns among hundreds of sessions", [TurnsWithHistory()], [resumed])] * many_sessions
        yield Stage("see which of its listeners ran", [Tally()], [turns])
        yield (again := Stage("export the resumed session", exporting, [restart]))
        yield (remove := Stage("remove the plugin", [Stop(), Remove()], [again]))
        yield Stage("restart and open the history without it", [Start(), measure, Histories()], [remove])
        yield Stage("look for files and processes left behind", [Stop(), Leftovers()])

    def summary(self, context: Context) -> str:
        if context.troubled:
            return "from its install to its removal"
        return "installs and starts" if context.plugin_name else "installs, starts, resumes and is removed cleanly"
