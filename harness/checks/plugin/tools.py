"""Does every preset work, and which tools does the plugin add, remove or lose?"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

import msgspec

from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.plugin_host import PresetRun

Runs = Mapping[str, PresetRun]
OWN_ANSWER = "if an engine or another provider answers there, set it up with `rows` in dsh-e2e.yaml"


@check("tools.preset")
def presets_start(runs: Sequence[PresetRun], before: Runs) -> Result:
    """A preset that is broken without the plugin too is not its fault."""
    broken = [run for run in runs if run.refusal and not (run.preset in before and before[run.preset].refusal)]
    if broken:
        lines = _by_cause({run.preset: run.refusal for run in broken}, "starts no session")
        return failed(lines, "plugin" if any(run.preset not in before for run in broken) else "unknown")
    return passed(f"a session starts with each of: {', '.join(run.preset for run in runs if not run.refusal)}")


@check("turn.preset")
def presets_answer(runs: Sequence[PresetRun], before: Runs) -> Result:
    broken = [run for run in runs if run.turn_error and not (run.preset in before and before[run.preset].turn_error)]
    lines = _by_cause({run.preset: run.turn_error for run in broken}, "cannot finish a turn")
    if not broken:
        return passed("a turn completes in each preset that starts")
    if any(run.preset in before for run in broken):
        return failed(lines)
    # A bridge's preset fails in this way until it is given an engine.
    if all(run.offered is None for run in broken):
        return inconclusive(f"{lines}\nThe scripted model was not asked.", OWN_ANSWER)
    return failed(lines, "plugin")


@check("tools.hidden")
def none_hidden(runs: Sequence[PresetRun], before: Runs) -> Result:
    """The plugin's own presets may vary its tools on purpose, so only the presets that were there count."""
    presets_by_tool = defaultdict(list)
    comparable = [(run, before[run.preset].registry) for run in runs if run.preset in before and not run.refusal]
    for run, earlier in comparable:
        if run.registry is None or earlier is None:
            return inconclusive(
                f"the tool registry of {run.preset} could not be read", "use a host that we have tested"
            )
        for tool in run.registry.hidden:
            if tool in earlier.visible and tool not in earlier.hidden:
                presets_by_tool[tool].append(run.preset)
    lines = [
        f'its tool "{tool}" is silently hidden by the tool of that name in {", ".join(presets)}. Rename it.'
        for tool, presets in presets_by_tool.items()
    ]
    return failed("\n".join(lines), "plugin") if lines else passed("no preset hides a tool of the plugin")


def changes(run: PresetRun, before: PresetRun | None) -> dict[str, str]:
    """One row of the table of tools. A new preset is compared with nothing."""
    earlier = set() if before is None else before.tools
    if run.tools is None or earlier is None:
        return dict.fromkeys(("tools", "added", "removed"), "unknown")
    added, removed = sorted(run.tools - earlier), sorted(earlier - run.tools)
    return {
        "tools": str(len(run.offered or ())),
        "added": ", ".join(added) or "-",
        "removed": ", ".join(removed) or "-",
    }


@check("tools.changes")
def report_changes(runs: Sequence[PresetRun], before: Runs) -> Result:
    """A plugin may add and remove tools on purpose. Only a preset left with none at all is a fault."""
    lines, added, removed = [], set[str](), set[str]()
    for run in runs:
        row = changes(run, before.get(run.preset))
        lines.append(f"{run.preset}: added {row['added']}; removed {row['removed']}")
        if run.tools is not None and run.preset in before and (earlier := before[run.preset].tools) is not None:
            added |= run.tools - earlier
            removed |= earlier - run.tools
    lines += [f"{preset}: the preset is gone" for preset in before if all(run.preset != preset for run in runs)]
    emptied = [run.preset for run in runs if run.tools == set() and run.preset in before and before[run.preset].tools]
    result = passed("\n".join(lines))
    if emptied:
        result = failed("\n".join([f"the model gets no tool at all in {', '.join(emptied)}", *lines]), "plugin")
    return msgspec.structs.replace(result, extra=tuple(sorted(added)), missing=tuple(sorted(removed)))


@check("resume.tools")
def none_lost(before: Collection[str] | None, after: Collection[str] | None) -> Result:
    if before is None or after is None:
        return inconclusive("the scripted model was not asked, so the tools are unknown", OWN_ANSWER)
    if lost := sorted(set(before).difference(after)):
        return msgspec.structs.replace(failed(f"lost in the restart: {', '.join(lost)}"), missing=tuple(lost))
    return passed(f"the session still has its {len(before)} tools")


def _by_cause(errors: Mapping[str, str], what: str) -> str:
    presets = defaultdict(list)
    for preset, error in errors.items():
        presets[error].append(preset)
    return "\n".join(f"preset {', '.join(names)} {what}: {error}" for error, names in presets.items())
