"""Visit what the plugin adds to the page."""

from typing import TYPE_CHECKING, Annotated

from pydantic import AfterValidator

from harness.checks import screen as checks
from harness.checks.result import passed
from harness.drivers.host.presets import chat
from harness.evidence import screen as seen
from harness.evidence.screen import KINDS, PLAIN_KINDS
from harness.steps.calls.examiner import examiner_of
from harness.steps.calls.removal import judge_removal
from harness.steps.context import Context, missing
from harness.steps.step import Step
from harness.system.errors import Halt
from harness.system.spelling import suggest

if TYPE_CHECKING:
    from harness.drivers.ui.visits import Visitor

OUTSIDE_SLOTS = "what it adds outside the slots"


def mark_entry(context: Context, entry: str, state: str, reason: str) -> None:
    context.mark("slot" if entry else "screen", entry or OUTSIDE_SLOTS, state, reason)  # type: ignore[arg-type]


def plugin_in(context: Context) -> str:
    return context.plugin_name or missing("a plugin under test")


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
    """start, conversation, calls, right-pane, session-menu or session-card; or, with /ID, settings, settings-tab, view,
    panel, plugins-tab, plugins-item, plugin, plugin-row or right-tab."""
    controls: bool = False
    """Also fill its fields and click its buttons, under the guard."""
    if_reachable: bool = False
    """A screen that cannot be reached is no failure."""

    async def take(self, context: Context) -> None:
        state, plugin = context.screens, plugin_in(context)
        if not (visitor := await self._arrive(context)):
            return
        visit = visitor.visit
        if state.used is context.page:
            # What an earlier click has opened may well lie over the host.
            visit.covered = []

        wording = await context.wording()

        def faults() -> list[checks.Fault]:
            return checks.faults(visit, [plugin], wording(), state.failed)

        if self.controls and not faults():
            guard = (await examiner_of(context)).caller.rig.guard
            if unguarded := guard.unguarded():
                visit.refusals.append(f"its controls were not used: {unguarded[0].reason}")
            else:
                state.used = context.page
                stored = context.rig.home.stored_sessions()
                await visitor.use_controls(lambda: not faults())
                await self._judge_removal(context, stored, visit)
                visit.refusals += [stopped.reason for stopped in guard.stopped()]
        self._judge(context, visit, faults())

    async def _judge_removal(self, context: Context, stored: set[str], visit: seen.Visit) -> None:
        """Only words that the user sees count. The names of screens and slots speak of conversations anyway."""
        shown = " ".join([*(action for _, action in visit.actions), *visit.texts])
        fault = await judge_removal(context, stored, f"a control on the screen {self.visit}", shown)
        if fault is not None:
            context.record(fault)
        if fault is not None and len(used := {entry for entry, _ in visit.actions}) == 1:
            mark_entry(context, used.pop(), "fail", fault.message)

    async def _arrive(self, context: Context) -> "Visitor | None":
        """A page that has frozen, or that our clicks have left in some mode, is opened anew."""
        from harness.drivers.ui.visits import Visitor

        if context.page.recording.lost:
            await self._reopen(context)
        if self.visit == "calls":
            context.page.last_session = session = await (await examiner_of(context)).caller.sessions.of()
            if not any(request.session == session.id for request in context.rig.model.requests):
                await chat(session, "Say hello")
        visitor = Visitor(context.page, [plugin_in(context)], self.visit)
        try:
            await visitor.arrive()
        except Halt as halt:
            if context.page.recording.lost or not context.rig.running:
                raise
            if context.screens.used is context.page:
                await self._reopen(context)
                return await self._arrive(context)
            if not self.if_reachable:
                raise
            context.note(str(halt).partition("\n")[0])
            return None
        return visitor

    async def _reopen(self, context: Context) -> None:
        from harness.drivers.ui.visits import Visitor

        old = context.page
        await context.close_page()
        context.open_page = await context.rig.page(language=old.language)
        context.page.last_session = old.last_session
        await Visitor(context.page, [plugin_in(context)], "start").dismiss_greeting()

    def _judge(self, context: Context, visit: seen.Visit, faults: list[checks.Fault]) -> None:
        state = context.screens
        state.visits.append(visit)
        judged = (error for error in visit.errors if error.owner or not error.is_programming_error)
        context.judged_page_errors.update(error.ref for error in judged)
        for fault in faults:
            state.failed.add(fault.entry)
            mark_entry(context, fault.entry, "fail", fault.reason)
            if fault.cause not in context.reported:
                context.reported.add(fault.cause)
                pictures = [name for name in visit.pictures if fault.theme in name]
                context.record(fault.result.saying(*(f"picture: {name}" for name in pictures[-1:])))
        for entry in visit.mounted | visit.drawn:
            mark_entry(context, entry, *checks.standing(entry, state.visits))
        if not faults:
            context.record(passed(f"the plugin shows no fault on the screen {visit.screen}").named("page.errors"))

    @property
    def alters_host(self) -> bool:
        return self.controls

    @property
    def makes_up_input(self) -> bool:
        return self.controls or self.visit == "calls"
