"""Switch on, in turn, the features that are off by default, and use what each of them brings."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from harness.drivers.exercise import settings
from harness.drivers.exercise.values import SECRET
from harness.drivers.host import observer
from harness.drivers.host.presets import chat
from harness.evidence.calls import Call
from harness.evidence.plugin_host import RowConfig
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.strangers import send_as_strangers
from harness.steps.calls.using import add_targets, send_again
from harness.steps.context import Context, Written
from harness.steps.host import start_again
from harness.system import pointers
from harness.trials.calls import services

MOST_FEATURES = 12
MOST_CALLS_FOR_ONE = 30
SECONDS = 30


async def switch_on_features(
    context: Context, explorer: Explorer, keys: ExerciseKeys, regulars: Sequence[Call]
) -> None:
    rig, examiner, deadline = context.rig, explorer.examiner, time.monotonic() + SECONDS
    if rig.guard.unguarded():
        return
    rows = await observer.ask(rig, "configs", list[RowConfig], plugin=context.plugin_name) or []
    for row in (each for each in rows if each.row not in keys.skip):
        changes = list(_changes(row, examiner.knowledge.values.site, keys.skip))[:MOST_FEATURES]
        for patch in (each for each in changes if time.monotonic() < deadline):
            config = row.config
            for pointer, value in patch.items():
                config = pointers.put(config, pointer, value)
            setup: list[Written] = [{"patch": [{"id": row.row, "config": examiner.caller.portable(config)}]}, "restart"]
            examiner.history.note_settings(
                {row.row: {at[1:].replace("/", "."): value for at, value in patch.items()}}, setup
            )
            # It may well refuse to start a feature that lacks a setting of its own.
            refusal = await observer.ask(rig, "configure", str, row=row.row, config=config)
            if not refusal:
                await _use(context, explorer, keys, regulars, deadline)
        examiner.history.note_settings({})
        refusal = await observer.ask(rig, "configure", str, row=row.row, config=row.config) if changes else ""
        if refusal:
            await start_again(context)
            await rig.guard.switch_on()


def _changes(row: RowConfig, site: str, skip: Sequence[str]) -> Iterator[dict[str, Any]]:
    """A feature often needs the key or address that no default can give, so each gets those too."""

    def allowed(pointer: str) -> bool:
        return f"{row.row}{pointer.replace('/', '.')}" not in skip

    given = {at: value for at, value in settings.blanks(row.schema, row.config, site).items() if allowed(at)}
    switches = [(at, value) for at, value in settings.switches(row.schema, row.config) if allowed(at)]
    # Others often depend on a main switch.
    main = {
        at: value
        for at, value in switches
        if pointers.name_of(at).lower() in ("enable", "enabled") and at.count("/") == 1
    }
    yield from [given] * bool(given and not switches)
    yield from (given | main | {at: value} for at, value in switches)


async def _use(
    context: Context, explorer: Explorer, keys: ExerciseKeys, regulars: Sequence[Call], deadline: float
) -> None:
    examiner, sessions = explorer.examiner, explorer.examiner.caller.sessions
    earlier = len(examiner.caller.calls)
    new = await add_targets(context, explorer, keys)
    for target in new:
        await explorer.use_first(target)
    present = {(each.kind, each.name) for each in await observer.inventory(context.rig, (await sessions.of()).id) or ()}
    everyday = [call for call in regulars if call.input.target in present]
    await send_again(explorer, everyday[:: 1 + len(everyday) // MOST_CALLS_FOR_ONE], with_new_ids=False)
    await explorer.deepen([each for each in explorer.targets.values() if each.key in present], deadline, removing=True)
    await services.fail_in_turn(explorer, [call for call in examiner.caller.calls[earlier:] if call.entered.first_time])
    # Only now does it have a secret to give away.
    news = [call for call in examiner.caller.calls[earlier:] if call.entered.first_time or SECRET in call.answer.whole]
    await send_as_strangers(context, explorer, keys.public, news)
    # Its mistakes in this turn are seen as in any other. That it refuses the turn may be for lack of a real key.
    sessions.keep(await chat(await sessions.of(), "Say hello"))
    context.broke_off |= bool(sessions.broken)
    sessions.broken.clear()
    examiner.retired.update(target.key for target in new)
