"""What the steps of one plan share: the host, the plugin under test, the sessions, the page and the results."""

import contextlib
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from harness.checks.result import Result, cause_of
from harness.drivers.exercise.literals import Literals
from harness.drivers.exercise.wording import Wording
from harness.drivers.host.composition import dump_config
from harness.drivers.host.connectors import Connected
from harness.drivers.host.server import Host
from harness.drivers.host.session import Session
from harness.drivers.host.turn import PendingTurn
from harness.drivers.packages import contents
from harness.drivers.packages.profile import packed
from harness.drivers.rig import Rig
from harness.evidence.answers import Task
from harness.evidence.package import Package
from harness.evidence.plugin_host import Baseline, Composition
from harness.evidence.turn import Turn
from harness.report.contributions import Contribution, State, with_news
from harness.report.model import Cell, Report
from harness.system.errors import Halt, Owner, Unavailable
from harness.system.placeholders import fill

if TYPE_CHECKING:
    from harness.drivers.ui.page import DshPage
    from harness.steps.calls.examiner import Examiner
    from harness.steps.trial import RunTrial

Written = str | dict[str, Any]
"""A step as it stands in a scenario file."""


class Stopped(Exception):
    """Ends a step at a result that is already recorded."""


@dataclass(frozen=True)
class Repetition:
    """The scenarios that may show a failure again, shortest first.

    With a `doubt`, the failure stands only if one of them does show it. Otherwise its `contribution` is a suspect,
    unless the doubt `is_ours_alone`: no real service need ever send what we made up in its place.
    """

    ways: list[list[Written]]
    doubt: str = ""
    contribution: tuple[str, str] | None = None
    is_ours_alone: bool = False


@dataclass
class Track:
    """One session. `said` also holds the prompts of turns that never ended."""

    session: Session
    made_in: Host
    turns: list[Turn] = field(default_factory=list)
    said: list[tuple[str, str]] = field(default_factory=list)
    stalled: PendingTurn | None = None
    switched: bool = False
    # Whether the host had started again before the latest turn.
    resumed: bool = False

    def add(self, turn: Turn) -> Turn:
        self.turns.append(turn)
        self.resumed = self.session.instance.host is not self.made_in
        if any(turn.prompt in text for text in turn.logged.prompts):
            self.said.append((turn.prompt, turn.text))
        return turn

    @property
    def latest(self) -> Turn:
        return self.turns[-1] if self.turns else missing("a turn that has ended")

    @property
    def latest_two(self) -> tuple[Turn, Turn]:
        return (self.turns[-2], self.turns[-1]) if len(self.turns) > 1 else missing("two turns that have ended")


@dataclass(eq=False)
class Context:
    """`plugin` is the source of the plugin under test. `baseline` gives what the host does without it."""

    rig: Rig
    baseline: Callable[[], Awaitable[Baseline]]
    plugin: str | None = None
    report: Report = field(default_factory=Report)
    is_control: bool = False
    # Those of the step that is being taken.
    results: list[Result] = field(default_factory=list)
    cleanup: contextlib.AsyncExitStack = field(default_factory=contextlib.AsyncExitStack)
    tracks: dict[str, Track] = field(default_factory=dict)
    named: dict[str, Track] = field(default_factory=dict)
    current: Track | None = None
    open_page: "DshPage | None" = None
    # The host takes up a changed profile some time later, and sends no event when it has.
    reloading: bool = False
    # The step broke a turn off, which leaves replies unused, and the host asks again after some errors.
    broke_off: bool = False
    # Whether any step has not passed, so that evidence is worth its cost.
    troubled: bool = False
    # Rows that the plan expects not to run, or whose failure has been reported.
    unwatched_rows: set[str] = field(default_factory=set)
    # A step has switched the plugin under test off, so its rows are not to run.
    is_switched_off: bool = False
    # The host that a step ended, which is no crash.
    ended: Host | None = None
    # Whether the host has been seen to take up the plugin and its settings.
    vetted: bool = False
    package_name: str | None = None
    # What steps have kept from answers, by its placeholder.
    kept: dict[str, Any] = field(default_factory=dict)
    run_trial: "Callable[[RunTrial], Awaitable[list[Result]]] | None" = None
    # It is made with the first made-up call, and has the record.
    examiner: "Examiner | None" = None
    connected: Connected = field(default_factory=Connected)
    completed_tasks: list[Task] = field(default_factory=list)
    # By cause: how to show a failure again, if not by the steps that led to it.
    repetitions: dict[str, Repetition] = field(default_factory=dict)
    # The causes that have their finding.
    reported: set[str] = field(default_factory=set)
    # How far the host's journal of errors has been judged.
    judged_errors: int = 0
    compositions: dict[tuple[str, ...], Composition] = field(default_factory=dict)
    _sources: dict[Path, dict[str, str]] = field(default_factory=dict)
    _wordings: dict[Path, Wording] = field(default_factory=dict)

    def record(self, result: Result, repetition: Repetition | None = None) -> Result:
        """Add a result and go on with the step."""
        self.results.append(result)
        if repetition:
            self.repetitions.setdefault(cause_of(result), repetition)
        return result

    def expect(self, result: Result) -> Result:
        """Add a result, and end the step unless it passes."""
        if not self.record(result):
            raise Stopped
        return result

    def note(self, text: str) -> None:
        self.report.notes.append(text)

    def cell(self, table: str, row: str, column: str, text: str) -> None:
        self.report.cells.append(Cell(table, row, column, text))

    def mark(self, kind: str, name: str, state: State, reason: str = "", config: Sequence[str] = ()) -> None:
        """Say how far something that the plugin contributes was shown to work. A `fail` needs a failed result too."""
        if plugin := self.plugin_name or self.package_name:
            news = Contribution(plugin, kind, name, state, reason, tuple(config))
            self.report.contributions = with_news(self.report.contributions, [news])

    def mark_dead(self, kind: str, name: str, *lines: str) -> None:
        """It is a suspect that could not be made to work, so it does not count as a feature that has done its work."""
        if plugin := self.plugin_name or self.package_name:
            news = Contribution(plugin, kind, name, "suspect", "\n".join(filter(None, lines)), is_dead=True)
            self.report.contributions = with_news(self.report.contributions, [news])

    def fill(self, value: Any) -> Any:
        session = {"session": self.current.session.id} if self.current else {}
        return fill(value, self.kept | self.rig.placeholders | session)

    @property
    def track(self) -> Track:
        return self.current or missing("a session")

    @property
    def page(self) -> "DshPage":
        return self.open_page or missing("a page")

    def go_to(self, session: Session, name: str | None = None) -> Track:
        """Later steps act on this session."""
        self.current = self.tracks.setdefault(session.id, Track(session, self.rig.host))
        if name:
            self.named[name] = self.current
        return self.current

    def find(self, name: str) -> Track:
        return self.named.get(name) or missing(f"the session {name!r}")

    @property
    def plugin_name(self) -> str | None:
        """The name of the plugin under test, while it is installed."""
        return self.rig.installed.get(self.plugin) if self.plugin else None

    def owner_of(self, package: str) -> Owner:
        return self.rig.owner_of(self.plugin_name, package)

    async def wording(self) -> Wording:
        if (tarball := (await self.package()).tarball) not in self._wordings:
            self._wordings[tarball] = Wording(Literals(await self.sources()))
        await self._wordings[tarball].learn_files(self.rig)
        return self._wordings[tarball]

    async def package(self) -> Package:
        package = await packed(self.plugin or missing("a plugin under test"), self.rig.store)
        self.package_name = package.name
        return package

    async def sources(self) -> dict[str, str]:
        """The text files of the plugin's package."""
        if (package := await self.package()).tarball not in self._sources:
            self._sources[package.tarball] = contents.read_sources(package)
        return self._sources[package.tarball]

    async def has_in_code(self, words: re.Pattern[str]) -> bool:
        """Whether the plugin's code for the host has these. That may choose what is tried, but judges nothing."""
        return any(map(words.search, await self.host_code()))

    async def host_code(self) -> list[str]:
        sources = await self.sources()
        of_page = contents.client_sources(await self.package(), sources)
        return [
            text for name, text in sources.items() if name.endswith((".js", ".mjs", ".cjs")) and name not in of_page
        ]

    async def composition(self) -> Composition:
        if (plugins := tuple(self.rig.installed)) not in self.compositions:
            self.compositions[plugins] = await dump_config(self.rig)
        return self.compositions[plugins]

    async def close_page(self) -> None:
        if self.open_page:
            self.open_page.recording.keeps_trace = self.troubled
        self.open_page = None
        await self.rig.close_pages()

    async def end_host(self, *, kill: bool = False, linger: float = 0) -> None:
        await self.close_page()
        self.ended = self.rig.host
        await (self.rig.kill() if kill else self.rig.stop(linger=linger))
        for track in self.tracks.values():
            if track.stalled:
                track.said.append((track.stalled.script.prompt, ""))
            track.stalled = None
        self.reloading = False

    async def cancel(self, track: Track) -> Turn:
        pending, track.stalled = track.stalled or missing("a running turn"), None
        self.broke_off = True
        await track.session.cancel()
        return track.add(await pending.ended())

    async def close(self) -> None:
        """Undo what the steps did to the host and end the turns that they left running, so that it can serve again."""
        async with self.cleanup:
            await self.close_page()
            for track in self.tracks.values():
                if track.stalled and self.rig.running:
                    with contextlib.suppress(Halt):
                        await self.cancel(track)


def missing(what: str) -> NoReturn:
    """The order of steps is checked on loading, so only a step that failed can leave something out."""
    cause = f"this step needs {what}, which an earlier step failed to give"
    error = Unavailable("scenario.step", cause, "move it before the step with `fails`, or remove it")
    error.symptom = "lacking"
    raise error
