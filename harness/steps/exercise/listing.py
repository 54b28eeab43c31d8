"""List what the plugin contributes, and in the end say which of it ran."""

from harness.checks import exercise
from harness.drivers.host import controls, observer
from harness.drivers.host.session import Session
from harness.evidence.contribution import Registered
from harness.steps.context import Context
from harness.steps.exercise.calls import KINDS
from harness.steps.exercise.state import Exercised, contributed, session_in, wording
from harness.steps.keys import Texts
from harness.steps.step import Step
from harness.system.errors import RpcError, Unavailable
from harness.system.spelling import suggest

# They run when the host sees fit, not when we call.
SELF_RUNNING = ("hook", "watcher", "projection", "prompt section", "prompt context", "prompt variable")
NEVER_RAN = {
    "hook": "nothing in this run caused it",
    "watcher": "nothing changed what it watches",
    "service": "only other plugins use it",
}


class Contributions(Step):
    """Put what the plugin contributes into the report."""

    verb = "contributions"
    only_looks = True
    contributions: Texts | None = None
    """Names that must be among it."""
    quick: bool = False
    """Say that none of it is going to be called."""

    async def take(self, context: Context) -> None:
        state, before = context.state(Exercised), await context.baseline()
        added = [preset for preset in await context.rig.presets() if preset not in before.presets]
        main = context.current.session if context.current else await session_in(context, None)
        state.found[""] = await contributed(context, main)
        for preset in added:
            if session := await _last_session_of(context, preset):
                state.found[preset] = await contributed(context, session)
        for each in {(each.kind, each.name): each for found in state.found.values() for each in found}.values():
            if each.kind != "skill provider":
                is_known = each.kind in (*KINDS, *SELF_RUNNING)
                reason = "the check did not get to it" if is_known else "dsh-e2e cannot use such a thing"
                reason = "--quick calls nothing" if self.quick else reason
                context.mark(each.kind, each.label, "not exercised", NEVER_RAN.get(each.kind, reason))
        for row, values in (own := await own_settings(context)).items():
            for key in values if isinstance(values, dict) else ():
                reason = "--quick changes nothing" if self.quick else "no other value is known to be valid"
                context.mark("setting", f"{row}.{key}", "not exercised", reason)
        if not self.quick:
            await _judge_event_names(context, state.found[""])
        names = [*own, *(each.name for each in context.report.contributions)]
        if absent := [name for name in self.contributions or [] if name not in names]:
            cause = f"the plugin contributes nothing named {absent[0]!r}. {suggest(absent[0], names)}"
            raise Unavailable("exercise.listed", cause, "correct that name, under `exercise` if it is from the config")


async def _judge_event_names(context: Context, found: list[Registered]) -> None:
    listened = [each.name for each in found if each.kind == "hook"]
    known = await observer.ask(context.rig, "events", list[str]) if listened else None
    for name, fault in exercise.misspelt_events(listened, known, wording(context)).items() if known else ():
        context.mark("hook", name, "fail", "the host has no such event")
        context.record(fault)


async def _last_session_of(context: Context, preset: str) -> Session | None:
    """Starting a preset may start an engine, so one that has been started is used again."""
    for session in reversed(context.rig.sessions):
        if await session.preset() == preset:
            return session
    return None


async def own_settings(context: Context) -> dict[str, object]:
    rows = {row.id for row in (await context.composition()).rows if row.owner == context.plugin_name}
    try:
        return {row: values for row, values in (await controls.settings(context.rig)).items() if row in rows}
    except RpcError:
        return {}


class Tally(Step):
    """Say which of the plugin's listeners and parts of the prompt have run. Those must not show a missing value."""

    verb = "tally"
    needs = "nothing"
    only_looks = True
    tally: None = None

    async def take(self, context: Context) -> None:
        uses = [use for use in observer.uses(context.rig) if use.plugin == context.plugin_name]
        found = {(each.kind, each.name): each for listed in context.state(Exercised).found.values() for each in listed}
        texts = {key: [each.text] for key, each in found.items() if each.text}
        for use in uses:
            texts.setdefault((use.kind, use.name), []).extend([use.value] if isinstance(use.value, str) else [])
        for (kind, name), shown in texts.items():
            if kind not in SELF_RUNNING:
                continue
            if not kind.startswith("prompt "):
                context.mark(kind, name, "ok", "ran, and threw no error")
            elif not context.record(
                result := exercise.reads_well(shown, f"the {kind} {name}", wording(context), "plugin")
            ):
                context.mark(kind, name, "fail", result.message)
            elif any(shown):
                context.mark(kind, name, "ok", "was part of the prompt")
            else:
                context.mark(kind, name, "partly", "it had nothing to say")
