"""What only the trial does in the page: list the plugin's slots, and use the host's own parts."""

from typing import TYPE_CHECKING

from harness.checks import screen as checks
from harness.steps.context import Context
from harness.steps.screens import mark_entry, plugin_in
from harness.steps.step import TrialStep

if TYPE_CHECKING:
    pass


class Slots(TrialStep):
    """List what the plugin puts into the page's slots. Those that it waits for must exist."""

    verb = "slots"
    needs = "page"
    only_looks = True
    slots: None = None

    async def take(self, context: Context) -> None:
        from harness.drivers.ui.bundles import read_slots

        slots = context.screens.slots = await read_slots(context.page, [plugin_in(context)])
        if slots is None:
            reason = "its screens were not found: this host's page, or the plugin, hides the slots from dsh-e2e"
            context.mark("screen", "all of them", "not exercised", reason)
            return
        for entry in slots.entries:
            mark_entry(context, entry.name, "not exercised", "nothing in this run made the page show it")
        for wish in slots.unmet:
            result = context.record(checks.slot_exists(wish, slots))
            mark_entry(context, wish.slot, "not exercised" if result else "fail", f"the page has no slot {wish.slot}")


class Habits(TrialStep):
    """The host's own page still works: typing, Enter, a readable reply in both themes, and the Settings dialog."""

    verb = "habits"
    needs = "page"
    habits: None = None

    async def take(self, context: Context) -> None:
        from harness.drivers.ui.habits import try_habits

        habits, turn = await try_habits(context.page)
        context.go_to(context.rig.adopt(turn.session)).add(turn)
        context.expect(checks.habits_hold(habits))
