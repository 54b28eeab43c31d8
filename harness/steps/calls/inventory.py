"""What the plugin contributes, and which of the parts that run by themselves have run."""

from harness.checks import contributions
from harness.drivers.canary import sight
from harness.drivers.host import controls, observer
from harness.drivers.host.session import Session
from harness.evidence.contribution import Registered
from harness.evidence.instruments import LISTING
from harness.steps.calls.kinds import kind_of
from harness.steps.context import Context
from harness.steps.step import TrialStep
from harness.system.errors import RpcError, Unavailable


async def contributed(context: Context, session: Session) -> list[Registered]:
    """What this session has from the plugin's code, and from rows of the host's modules that its patch inserts."""
    if (listed := await observer.inventory(context.rig, session.id)) is None:
        # The trials that need the list say that it is missing.
        if await sight.blind_among(context.rig, LISTING):
            return []
        cause = f"dsh-e2e cannot see what a plugin registers on dsh {context.rig.build.name}"
        raise Unavailable("exercise.listed", cause, "upgrade dsh-e2e")
    name = context.plugin_name
    rows = {row.id for row in (await context.composition()).rows if row.owner == name}
    return [each for each in listed if each.plugin == name or (not each.plugin and each.row in rows)]


async def own_presets(context: Context) -> list[str]:
    before = (await context.baseline()).presets
    return [preset for preset in await context.rig.presets() if preset not in before]


async def own_settings(context: Context) -> dict[str, object]:
    rows = {row.id for row in (await context.composition()).rows if row.owner == context.plugin_name}
    try:
        return {row: values for row, values in (await controls.settings(context.rig)).items() if row in rows}
    except RpcError:
        return {}


def mark_listed(context: Context, listed: list[Registered], reason: str = "") -> None:
    """As not exercised, until something says otherwise."""
    for each in listed:
        if (kind := kind_of(each.kind)).is_listed:
            context.mark(each.kind, each.label, "not exercised", reason or kind.unused)


class Tally(TrialStep):
    """Say which of the plugin's listeners and parts of the prompt have run. Those must not show a missing value."""

    verb = "tally"
    needs = "nothing"
    only_looks = True

    tally: None = None

    async def take(self, context: Context) -> None:
        rig, wording, texts = context.rig, await context.wording(), dict[tuple[str, str], list[str]]()
        for use in (each for each in observer.uses(rig) if each.plugin == context.plugin_name):
            texts.setdefault((use.kind, use.name), []).extend([use.value] if isinstance(use.value, str) else [])
        # A part of the prompt may be a fixed text, which never runs.
        for each in (
            await contributed(context, rig.sessions[-1]) if rig.running and rig.model.requests and rig.sessions else ()
        ):
            texts |= {(each.kind, each.name): [each.text]} if each.text else {}
        for (kind, name), shown in ((key, shown) for key, shown in texts.items() if kind_of(key[0]).runs_by_itself):
            if not kind_of(kind).is_shown_to_model:
                context.mark(kind, name, "ok", "ran, and threw no error")
            elif not (result := contributions.reads_well(shown, f"the {kind} {name}", wording, "plugin")):
                context.mark(kind, name, "fail", context.record(result.about(f"{kind} {name}")).message)
            elif any(shown):
                context.mark(kind, name, "ok", "was part of the prompt")
            else:
                context.mark(kind, name, "partly", "it had nothing to say")
