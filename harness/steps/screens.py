"""Visit what the plugin adds to the page."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator

from harness.checks import screen as checks
from harness.checks.result import passed
from harness.drivers.host import observer
from harness.drivers.host.presets import chat
from harness.drivers.host.session import Session
from harness.evidence import screen as record
from harness.evidence.contribution import Registered
from harness.evidence.slots import KINDS, PLAIN_KINDS
from harness.report.contributions import State
from harness.steps.calls.examiner import examiner_of
from harness.steps.calls.removal import judge_removal
from harness.steps.context import Context, missing
from harness.steps.page_errors import crashes_among
from harness.steps.step import Step
from harness.system.errors import Halt
from harness.system.spelling import suggest

if TYPE_CHECKING:
    from harness.drivers.ui.visits import Allowance, Visitor

OUTSIDE_SLOTS = "what it adds outside the slots"


def mark_entry(context: Context, entry: str, state: State, reason: str, config: Sequence[str] = ()) -> None:
    context.mark("slot" if entry else "screen", entry or OUTSIDE_SLOTS, state, reason, config)


def plugin_in(context: Context) -> str:
    return context.plugin_name or missing("a plugin under test")


def visits_of(context: Context) -> list[record.Visit]:
    """The record of this host so far."""
    return context.rig.store.read(record.JOURNAL, record.Visit)


def serving(listed: Sequence[Registered], path: str) -> Registered | None:
    """The route or RPC method that gets a request for this path."""
    paths = {
        each.name if each.name.startswith("/") else f"/api/{each.name}": each
        for each in listed
        if each.kind in ("route", "rpc")
    }
    fitting = [
        own for own, each in paths.items() if own == path or (each.prefix and path.startswith(f"{own.rstrip('/')}/"))
    ]
    return paths[max(fitting, key=len)] if fitting else None


def _screen(screen: str) -> str:
    kind, _, key = screen.partition("/")
    if kind not in KINDS:
        raise ValueError(f"unknown screen {kind!r}. {suggest(kind, KINDS)}")
    if bool(key) == (kind in PLAIN_KINDS):
        raise ValueError(f"write {kind} alone" if key else f"add the entry's id, as in {kind}/my-plugin")
    return screen


class Visit(Step):
    """Click through to a screen, and judge what the plugin shows there in both themes. Pictures are kept."""

    verb = "visit"
    needs = "page"
    visit: Annotated[str, AfterValidator(_screen)]
    """The screen is `start`, `conversation`, `calls`, `right-pane`, `session-menu`, `session-card` or `slash-menu`.

    These others need an id, as in `settings/ID`: `settings`, `settings-tab`, `view`, `panel`, `plugins-tab`,
    `plugins-item`, `plugin`, `plugin-row` and `right-tab`.
    """
    controls: bool = False
    """Also fill its fields and click its buttons, under the guard."""
    if_reachable: bool = False
    """If this is true, a screen that cannot be reached is no failure."""

    async def take(self, context: Context) -> None:
        listed = await observer.inventory(context.rig) or []
        own = [each for each in listed if each.plugin == plugin_in(context)]
        if not (visitor := await self._arrive(context, lambda path: bool(serving(own, path)))):
            return
        if self.controls:
            await self._use_controls(context, visitor)
        await self._judge(context, context.rig.store.keep(record.JOURNAL, visitor.visit))

    def new_record(self, context: Context) -> record.Visit:
        follows_use = any(visit.has_used_controls for visit in _in_this_document(context))
        language = context.page.language
        return record.Visit(plugin=plugin_in(context), screen=self.visit, language=language, follows_use=follows_use)

    def needing_no_use(self, context: Context) -> set[str]:
        """The keys of the controls to leave out."""
        return {use.key for earlier in _in_this_document(context) for use in earlier.uses}

    def allowance(self) -> "Allowance":
        from harness.drivers.ui.visits import Allowance

        return Allowance()

    async def _arrive(self, context: Context, is_own_path: Callable[[str], bool]) -> "Visitor | None":
        """A page that has frozen, or that our clicks have left in some mode, is opened anew."""
        from harness.drivers.ui.visits import Visitor

        if context.page.recording.lost:
            await self.open_anew(context, context.page.language)
        if self.visit == "calls":
            context.page.last_session = session = await (await examiner_of(context)).caller.sessions.of()
            if not any(request.session == session.id for request in context.rig.model.requests):
                await chat(session, "Say hello")
        visitor = Visitor(context.page, self.new_record(context), is_own_path)
        try:
            await visitor.arrive()
        except Halt as halt:
            if context.page.recording.lost or not context.rig.running:
                raise
            if visitor.visit.follows_use:
                await self.open_anew(context, context.page.language)
                return await self._arrive(context, is_own_path)
            if not self.if_reachable:
                raise
            context.note(str(halt).partition("\n")[0])
            return None
        return visitor

    async def open_anew(self, context: Context, language: str) -> None:
        from harness.drivers.ui.visits import Visitor

        shown = context.open_page.last_session if context.open_page else _first_with_a_turn(context)
        await context.close_page()
        context.open_page = await context.rig.page(language=language)
        context.page.last_session = shown
        start = record.Visit(plugin=plugin_in(context), screen="start", language=language)
        with context.page.acting("put the plugin's greeting away"):
            await Visitor(context.page, start, lambda _: False).dismiss_greeting()
        for result in crashes_among(context, [error for moment in start.moments for error in moment.errors]):
            context.record(result)

    async def _use_controls(self, context: Context, visitor: "Visitor") -> None:
        from harness.drivers.ui.bundles import read_menu_items

        visit, rig, revival = visitor.visit, context.rig, (await examiner_of(context)).revival
        if unguarded := rig.guard.unguarded():
            visit.shortfall = unguarded[0].reason
            return
        items = await read_menu_items(context.page, [visit.plugin]) if self.visit == "slash-menu" else []
        stored, visit.has_used_controls = rig.home.stored_sessions(), True
        # A plugin that manages others may be asked to take the host's own parts out.
        visitor.operator.after_use = lambda use: revival.undo(use.writes)
        await visitor.use_controls(self.needing_no_use(context), self.allowance(), items)
        if not rig.running and (writers := [use for use in visit.uses if revival.is_changed_by(use.writes)]):
            reason = f"it changed the profile {visit.where()}, and the host then ended"
            context.mark("control", writers[-1].control.name, "suspect", reason)
            await revival.start_as_installed()
            await self.open_anew(context, visit.language)
        # Only words that the user sees count. The names of screens and slots speak of conversations anyway.
        shown = [*(use.action for use in visit.uses), *(each.text for moment in visit.moments for each in moment.texts)]
        fault = await judge_removal(context, stored, f"a control on the screen {self.visit}", " ".join(shown))
        if fault is not None:
            context.record(fault)
            if len(entries := {use.control.entry for use in visit.uses}) == 1:
                mark_entry(context, entries.pop(), "fail", fault.message)

    async def _judge(self, context: Context, visit: record.Visit) -> None:
        faults, visits = checks.faults(visit, await context.wording()), visits_of(context)
        for fault in faults:
            mark_entry(context, fault.entry, "fail", fault.reason)
            context.record(fault.result)
        others = [error for moment in visit.moments for error in moment.errors if error.owner != visit.plugin]
        for result in crashes_among(context, others):
            context.record(result)
        for entry in sorted({*visit.drawn} if visit.world else {*visit.mounted, *visit.drawn}):
            standing = checks.standing(entry, visits)
            mark_entry(context, entry, standing.state, standing.reason, standing.config)
        if not faults:
            context.record(passed(f"the plugin shows no fault on the screen {visit.screen}").named("page.errors"))

    @property
    def alters_host(self) -> bool:
        return self.controls

    @property
    def makes_up_input(self) -> bool:
        return self.controls or self.visit == "calls"


def _first_with_a_turn(context: Context) -> Session | None:
    used = [track.session for track in context.tracks.values() if track.turns and track.session in context.rig.sessions]
    return used[0] if used else None


def _in_this_document(context: Context) -> list[record.Visit]:
    return [visit for visit in visits_of(context) if visit.time >= context.page.recording.loaded_at]
