"""Switch the plugin off, and then each of its rows. What the user has switched off must not run."""

import contextlib

from harness.checks.plugin.costs import added_lines
from harness.drivers.host import controls, observer
from harness.drivers.host.presets import chat, main_preset
from harness.evidence.plugin_host import Runner
from harness.steps.context import Context, Written
from harness.steps.running import reload_and_judge
from harness.steps.step import TrialStep
from harness.system.errors import RpcError

MOST_ROWS = 3


class UseWhileOff(TrialStep):
    """Switch the plugin off and on, with a turn of a new session in between. `rows` are its own."""

    verb = "use_while_off"
    rows: list[str]

    async def take(self, context: Context) -> None:
        signs: list[str] = []

        async def use() -> None:
            # What it does in the first turn may be the end of work that it had begun.
            with contextlib.suppress(RpcError):
                if not context.is_control and await _signs_of_life(context):
                    signs.extend(await _signs_of_life(context))

        seen = await reload_and_judge(context, context.plugin_name or "", use)
        if signs and all(context.results) and not seen.off.is_running:
            reason = "\n".join(["it still takes part in turns while the plugin is switched off:", *signs])
            context.mark("row", ", ".join(self.rows), "suspect", reason)

    def authored(self, *, is_last: bool) -> list[Written]:
        return ["reload_plugin"]


async def _signs_of_life(context: Context) -> list[str]:
    rig, plugin, control = context.rig, context.plugin_name or "", (await context.baseline()).request
    before, mark = await observer.callbacks(rig, plugin), rig.guard.mark()
    requests = (await chat(await rig.session(await main_preset(rig)), "Say hello")).native_requests
    pairs = zip(before, await observer.callbacks(rig, plugin), strict=False)
    ran = [f"the {new.kind} {new.name} runs: {new.source_line}" for old, new in pairs if new.run_count > old.run_count]
    acted = [f"{each.place} attempts {each.what}" for each in rig.guard.since(mark) if each.plugin == plugin]
    # A companion may word its own part of the prompt differently from one run to the next.
    shown = added_lines(requests[0], control) if requests and control and len(rig.installed) == 1 else []
    return ran or acted[:1] or [f"the model is shown {line[:200]!r}" for line in shown[:1]]


class RowsOff(TrialStep):
    """Switch each of these rows off, and start the others anew. None of them may bring its code back."""

    verb = "rows_off"
    rows: list[str]

    async def take(self, context: Context) -> None:
        rig, plugin = context.rig, context.plugin_name or ""
        # The first row is most often the one that starts the others.
        for row in [] if context.is_control else self.rows[::-1][:MOST_ROWS]:
            if not any(each.row == row for each in await _runners(context, row)):
                continue
            rig.altered, runners = True, []
            if not (await controls.switch_row(rig, row, on=False)).reason:
                for on in (False, True):
                    await controls.switch_plugin(rig, plugin, on=on)
                runners = await _runners(context, row)
            await controls.switch_row(rig, row, on=True)
            for each in runners[:1]:
                how = (
                    "it is switched on again"
                    if each.row == row
                    else f"the row {each.row or 'of another'} starts its code"
                )
                context.mark(
                    "row",
                    row,
                    "suspect",
                    f"it runs although the user has switched it off: {how}\n{each.source_line}".strip(),
                )


async def _runners(context: Context, row: str) -> list[Runner]:
    return await observer.ask(context.rig, "runnersOf", list[Runner], row=row) or []
