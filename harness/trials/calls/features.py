"""Switch on, in turn, the features that are off by default or for want of a key, and use what each brings."""

import contextlib
import re
import time
from collections.abc import Sequence

from harness.drivers.exercise.values import SECRET
from harness.drivers.host import observer
from harness.drivers.host.presets import chat
from harness.evidence.calls import Call
from harness.run import loaded
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.strangers import send_as_strangers
from harness.steps.calls.using import add_targets, send_again
from harness.steps.context import Context, Written
from harness.steps.features import features_of, put_back, rows_of
from harness.steps.host import Restart, start_again
from harness.system.errors import Halt
from harness.system.secret_shapes import secrecy
from harness.trials.calls import services

MOST_CALLS_FOR_ONE = 30
SECONDS = 30
VARIABLE = re.compile(r"""(?:\benv\??\.|["'`])([A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+)\b""")


async def switch_on_features(
    context: Context, explorer: Explorer, keys: ExerciseKeys, regulars: Sequence[Call]
) -> None:
    examiner, deadline = explorer.examiner, time.monotonic() + SECONDS
    for row in await rows_of(context, keys.skip):
        features = features_of(row, keys.skip)
        for feature in (each for each in features if time.monotonic() < deadline):
            config = examiner.caller.portable(feature.config())
            setup: list[Written] = [{"patch": [{"id": row.row, "config": config}]}, "restart"]
            examiner.history.note_settings({row.row: feature.changed}, setup)
            if await feature.switch_on(context):
                await _use(context, explorer, keys, regulars, deadline)
        examiner.history.note_settings({})
        if features:
            await put_back(context, row)


async def keys_to_make_up(context: Context) -> list[str]:
    """The environment variables for secrets that the plugin's code names, and that the host does not have."""
    named = (name for code in await context.host_code() for name in VARIABLE.findall(code))
    return sorted({name for name in named if secrecy(name) == "sure" and name not in context.rig.env})


async def use_with_keys(
    context: Context, explorer: Explorer, keys: ExerciseKeys, regulars: Sequence[Call], names: Sequence[str]
) -> None:
    """The host keeps the variables until it ends."""
    rig, restart = context.rig, Restart(env=dict.fromkeys(names, SECRET))
    usual, has_started = rig.extra_env, False
    with contextlib.suppress(Halt):
        await restart.take(context)
        has_started = not await loaded.not_running(rig, context.plugin_name or "", context.unwatched_rows)
    if not has_started:
        # It may test the key's form, or log in with it, as it starts.
        context.note(f"the plugin does not start with a made-up {' and '.join(names)}, so it was used only without")
        rig.extra_env, context.judged_errors = usual, len(observer.thrown(rig))
        await start_again(context, kill=True)
    await rig.guard.switch_on()
    if has_started:
        explorer.examiner.history.note_settings({"env": restart.env}, [{"restart": None, "env": restart.env}])
        await _use(context, explorer, keys, regulars, time.monotonic() + SECONDS)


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
    entering = [call for call in examiner.caller.calls[earlier:] if call.entered.first_time]
    await services.fail_in_turn(explorer, entering, again=True)
    # Only now does it have a secret to give away.
    news = [call for call in examiner.caller.calls[earlier:] if call.entered.first_time or SECRET in call.answer.whole]
    await send_as_strangers(context, explorer, keys.public, news)
    # Its mistakes in this turn are seen as in any other. That it refuses the turn may be for lack of a real key.
    sessions.keep(await chat(await sessions.of(), "Say hello"))
    context.broke_off |= bool(sessions.broken)
    sessions.broken.clear()
    examiner.retired.update(target.key for target in new)
