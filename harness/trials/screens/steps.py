"""What only the trial does in the page: list the plugin's parts, tour its screens, and use the host's own parts."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from pydantic import Field

from harness.checks import dead
from harness.checks import screen as checks
from harness.checks.result import result_of
from harness.evidence import screen as record
from harness.evidence.slots import Entry, MenuItem
from harness.steps.context import Context, Written
from harness.steps.screens import Visit, mark_entry, plugin_in
from harness.steps.step import TrialStep
from harness.system.errors import Halt

if TYPE_CHECKING:
    from harness.drivers.ui.visits import Allowance

NOT_SHOWN = "nothing in this run made the page show it"


class ListParts(TrialStep):
    """List what the plugin puts into the page's slots and its menu. The slots that it waits for must exist.

    Once it is taken, `entries` and `items` have them. If there are none, `unused_slots` has all of the page's.
    """

    verb = "slots"
    needs = "page"
    only_looks = True
    slots: None = None
    entries: list[Entry] = Field(default_factory=list)
    items: list[MenuItem] = Field(default_factory=list)
    unused_slots: list[str] = Field(default_factory=list)
    _has_listed: bool = False

    @property
    def has_listed(self) -> bool:
        return self._has_listed

    async def take(self, context: Context) -> None:
        from harness.drivers.ui.bundles import read_menu_items, read_slots

        if (slots := await read_slots(context.page, [plugin_in(context)])) is None:
            reason = "its screens were not found: this host's page, or the plugin, hides the slots from dsh-e2e"
            context.mark("screen", "all of them", "not exercised", reason)
            return
        self.entries[:], self.items[:] = slots.entries, await read_menu_items(context.page, [plugin_in(context)])
        self._has_listed = True
        for entry in slots.entries:
            mark_entry(context, entry.name, "not exercised", NOT_SHOWN)
        for item in self.items:
            context.mark("page command", item.label, "not exercised", "it was not picked from the menu")
        for wish in slots.unmet:
            result = context.record(checks.slot_exists(wish, slots).showing("contained"))
            mark_entry(context, wish.slot, "not exercised" if result else "fail", f"the page has no slot {wish.slot}")
        for remark in dead.awaited_services(slots, has_other_parts=bool(slots.entries or self.items)):
            context.mark(*remark)
        if not (slots.entries or slots.unmet or slots.awaited or self.items):
            self.unused_slots[:] = slots.declared
            context.mark("screen", dead.ALL_ITS_CODE, "ok", "it fills no slot, and the page runs with it")


class Tour(TrialStep, Visit):
    """A visit as one of many: with its share of the trial's work, and with what the config skips.

    `used` are the keys of the controls to leave out, if not those that were used in this document.
    """

    if_reachable: bool = True
    when: str = ""
    world: str = ""
    used: Collection[str] | None = None
    width: int = record.USUAL_WIDTH
    skip: Collection[str] = ()
    most_uses: int = 0
    deadline: float = 0

    async def take(self, context: Context) -> None:
        # The page goes with a host that a made-up call has ended. That is always after the look in English.
        if not context.open_page:
            await self.open_anew(context, "zh")
        await super().take(context)

    def new_record(self, context: Context) -> record.Visit:
        visit = super().new_record(context)
        visit.when, visit.width, visit.world = self.when, self.width, self.world
        return visit

    def needing_no_use(self, context: Context) -> set[str]:
        return super().needing_no_use(context) if self.used is None else set(self.used)

    def allowance(self) -> "Allowance":
        from harness.drivers.ui.visits import Allowance

        return Allowance(self.most_uses, self.deadline, self.skip)

    def authored(self, *, is_last: bool) -> list[Written] | None:
        """No scenario can leave out what the config skips."""
        if not (is_last or self.controls or self.visit == "calls"):
            return []
        if self.width != record.USUAL_WIDTH or (self.controls and self.skip):
            return None
        return [Visit(visit=self.visit, controls=self.controls, if_reachable=not is_last).written()]


class Habits(TrialStep):
    """The host's own page still works: the slash menu, typing, Enter, a readable reply, and the Settings dialog."""

    verb = "habits"
    needs = "page"
    habits: None = None

    async def take(self, context: Context) -> None:
        from harness.drivers.ui.habits import try_habits

        habits, turn = await try_habits(context.page)
        context.go_to(context.rig.adopt(turn.session)).add(turn)
        context.expect(checks.habits_hold(habits))

    def authored(self, *, is_last: bool) -> list[Written] | None:
        return None if is_last else []


class HabitsAfterUse(Habits):
    """A control may be meant to change how the host's page works, so what has stopped working is only suspect."""

    async def take(self, context: Context) -> None:
        from harness.drivers.ui.habits import try_habits

        try:
            result = checks.habits_hold((await try_habits(context.page, reads=False))[0])
        except Halt as halt:
            if context.page.recording.lost or not context.rig.running:
                raise
            result = result_of(halt)
        if not result:
            context.broke_off = True
            reason = f"it worked until the plugin's controls were used: {result.message.splitlines()[0]}"
            context.mark("layout", "of the host's own page", "suspect", reason)
