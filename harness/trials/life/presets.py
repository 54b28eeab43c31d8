"""Start every preset, and see what the plugin does to its tools."""

from harness.checks import schemas
from harness.checks.plugin import tools as plugin_tools
from harness.drivers.host import observer
from harness.drivers.host.presets import run_preset
from harness.evidence.guard import allowing
from harness.report.contributions import State
from harness.steps.context import Context
from harness.steps.step import TrialStep


class Presets(TrialStep):
    """Start every preset, and compare its tools with those that it has without the plugin."""

    verb = "presets"
    presets: None = None

    async def take(self, context: Context) -> None:
        rig, before = context.rig, (await context.baseline()).presets
        runs, troubles = [], {}
        for preset in await rig.presets():
            marks = len(observer.logged(rig)), rig.guard.mark()
            runs.append(await run_preset(rig, preset))
            troubles[preset] = _trouble(context, *marks)
        context.record(plugin_tools.presets_start(runs, before))
        context.record(plugin_tools.presets_answer(runs, before))
        context.record(plugin_tools.none_hidden(runs, before))
        usual = [schema for run in before.values() for schema in run.schemas]
        added = [schema for run in runs for schema in run.schemas if schema not in usual]
        context.record(schemas.acceptable(added).showing("contained"))
        for note in schemas.notes_on(added):
            context.note(note)
        for tool in added:
            if faults := schemas.faults_of(tool):
                context.mark("tool", tool.name, "fail", faults[0])
        context.record(plugin_tools.report_changes(runs, before))
        for run in runs:
            if run.preset not in before:
                problem = (run.refusal or run.turn_error).partition("\n")[0]
                is_fault = not (
                    plugin_tools.presets_start([run], before) and plugin_tools.presets_answer([run], before)
                )
                state: State = "ok" if not problem else "fail" if is_fault else "partly"
                trouble, config = troubles[run.preset]
                if trouble and not problem:
                    state, problem = "partly", f"its turn completed, but {trouble}"
                context.mark("preset", run.preset, state, problem or "started, and took a turn", config)
            for column, text in plugin_tools.changes(run, before.get(run.preset)).items():
                context.cell(f"Tools by preset, dsh {context.rig.build.version}", run.preset, column, text)
        if gone := [preset for preset in before if all(run.preset != preset for run in runs)]:
            context.note(f"the plugin removes the presets {', '.join(gone)}")


def _trouble(context: Context, first_line: int, first_attempt: int) -> tuple[str, list[str]]:
    """A preset that cannot reach its engine may let the native model answer, and then a turn shows nothing."""
    if stops := [each for each in context.rig.guard.since(first_attempt) if each.may_be_our_doing]:
        return f"the guard held back {stops[0].what}", allowing(stops)
    lines = observer.logged(context.rig, first_line)
    problems = [line.text for line in lines if line.plugin == context.plugin_name and line.level in ("error", "warn")]
    return (f"the plugin logged: {problems[0][:200]}" if problems else ""), []
