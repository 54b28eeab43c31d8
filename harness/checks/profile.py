"""Checks of a user's whole profile, in which no one plugin is under test."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import msgspec

from harness.checks.result import Result, check, failed, passed
from harness.evidence.behaviour import Difference
from harness.evidence.plugin_host import Composition, PresetRun
from harness.evidence.profile import Damage
from harness.evidence.turn import Turn

SKIPPED = "skipping profile bundle"
REFUSED = "is incompatible with dsh"
# Without one of these the agent cannot work, so nobody is taken to have switched it off on purpose.
VITAL_TOOLS = ("bash", "pwsh", "read", "write", "edit", "run_code")


@check("profile.files")
def readable(damage: Damage | None) -> Result:
    if damage:
        return failed(f"{damage.place}: {damage.problem}", "environment").about(damage.place)
    return passed("the profile's manifest and patches can be read")


@check("profile.plugins")
def none_skipped(composition: Composition) -> Result:
    """The host starts without a plugin that it cannot load, and says so only in one line of its output."""
    if skipped := [line.removeprefix("dsh: ") for line in composition.warnings if SKIPPED in line]:
        return failed(skipped[0])
    return passed("the host loads every plugin that is switched on")


@check("install.rows")
def rows_distinct(composition: Composition) -> Result:
    """A row that is inserted twice with the same module loses nothing."""
    owners: dict[str, dict[str, str]] = defaultdict(dict)
    for row in (each for each in composition.rows if each.id):
        owners[row.id][row.module] = row.owner
    lines = [
        f'duplicate row id "{id}": {" and ".join(f"{owner} inserts {module}" for module, owner in modules.items())}.'
        " The host silently runs only the last."
        for id, modules in owners.items()
        if len(modules) > 1
    ]
    return failed("\n".join(lines)) if lines else passed("no two rows have the same id")


@check("tools.kept")
def tools_kept(runs: Sequence[PresetRun], before: Mapping[str, PresetRun]) -> Result:
    """`missing` holds the tools and the presets, the vital tools first."""
    lost = {run.preset: names for run in runs if run.preset in before and (names := _lost(run, before[run.preset]))}
    gone = [preset for preset in before if all(run.preset != preset for run in runs)]
    lines = [f"the preset {preset} no longer offers the model {', '.join(names)}" for preset, names in lost.items()]
    lines += [f"the preset {preset} is gone" for preset in gone]
    if not lines:
        return passed("each preset offers the model the host's tools, and all that plugins have registered")
    missing = sorted({*gone, *(name for names in lost.values() for name in names)})
    missing.sort(key=lambda name: name not in VITAL_TOOLS)
    return msgspec.structs.replace(failed("\n".join(lines)).showing("contained"), missing=tuple(missing))


def _lost(run: PresetRun, usual: PresetRun) -> list[str]:
    if run.tools is None or run.offered is None or usual.tools is None or usual.offered is None:
        return []
    # In code mode the model gets one tool, and the others are behind it.
    if usual.tools != set(usual.offered) or "run_code" in run.offered:
        return sorted(usual.tools - run.tools)
    return sorted((usual.tools | run.tools) - set(run.offered))


@check("turn.carried")
def carried(turn: Turn, prompt: str, reply: str) -> Result:
    """A plugin may add to what is said, but the model must hear the user, and the user the model."""
    return (
        failed(problem) if (problem := next(_losses(turn, prompt, reply), "")) else passed("the model got the prompt")
    )


def _losses(turn: Turn, prompt: str, reply: str) -> Iterator[str]:
    if not turn.requests:
        yield "the turn ended, but the model was never asked"
    elif not any(request.mentions(prompt) for request in turn.requests):
        yield "the model was not shown what the user wrote"
    elif not any(each.system.strip() or any(said.role == "system" for said in each.messages) for each in turn.requests):
        yield "the model got no system prompt"
    elif reply not in turn.text:
        yield "the model's reply did not reach the user"


@check("upgrade.kept")
def survives(plugin: str, host: str, found: Sequence[Difference]) -> Result:
    """`found` are the plugin's differences on this host."""
    lines = [f"{plugin} loses the {each.kind} {each.name} on dsh {host}" for each in found if each.what == "lost"]
    lines += [
        f"the {each.kind} {each.name} of {plugin} is {each.after} on dsh {host}, and was {each.before}"
        for each in found
        if each.what == "changed"
    ]
    if not lines:
        return passed(f"{plugin} has all on dsh {host} that it had before")
    return msgspec.structs.replace(failed("\n".join(lines), "plugin").about(plugin), culprits=(plugin,))
