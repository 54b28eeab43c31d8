"""An ordinary day with DSH, as stages. It calls none of the plugins' own tools."""

import os
from collections.abc import Sequence

from harness.checks import profile, resume, schemas, turn
from harness.checks.plugin import tools as plugin_tools
from harness.checks.result import Result, inconclusive
from harness.drivers.host.builds import Build
from harness.drivers.host.composition import dump_config
from harness.drivers.host.presets import chat, run_preset
from harness.drivers.llm.answers import Reply, call, echo
from harness.evidence.model import ModelRequest
from harness.evidence.plugin_host import PresetRun
from harness.evidence.slots import screen_of
from harness.run.plan import Stage
from harness.steps.calls.kinds.tool import RUN_CODE
from harness.steps.context import Context, Repetition, Written
from harness.steps.life_cycle import Start, Stop
from harness.steps.logs import Export, Exports, Histories
from harness.steps.page import Page
from harness.steps.page_errors import new_errors
from harness.steps.session import New, TurnStep, Use
from harness.steps.step import TrialStep
from harness.system.errors import Halt
from harness.trials.life.steps import BuiltInCall, Resume

MAIN = "main"
GENERAL_SETTINGS = "settings/general"
# How Playwright says that something lies over what it was to click.
COVERED = "intercepts pointer events"


def opening() -> list[Stage]:
    """The host starts without a plugin that it skips, so the start does not need the first stage."""
    return [Stage("load the plugins", [Loaded()]), Stage("start the host", [Start()])]


def ordinary_day(build: Build) -> list[Stage]:
    loaded, start = opening()
    turns = Stage("talk to the model", [New(name=MAIN), Talk(), BuiltInCall()], [start])
    presets = Stage("use each preset", [EachPreset()], [turns])
    page = Stage("open the page and its settings", [Page(), *[Screens()] * (not build.has_older_page)], [turns])
    export = Stage("export the sessions", [Exports(), Use(use=MAIN), Export()], [turns])
    resuming = [Stop(), Start(), Histories(), Use(use=MAIN), Resume(), Export()]
    return [loaded, start, turns, presets, page, export, Stage("restart and resume", resuming, [turns])]


class Loaded(TrialStep):
    """The host takes up every plugin that is switched on, and no row takes the id of another."""

    verb = "loaded"
    needs = "nothing"
    only_looks = True

    async def take(self, context: Context) -> None:
        context.compositions[tuple(context.rig.installed)] = composition = await dump_config(context.rig)
        context.expect(profile.none_skipped(composition))
        context.expect(profile.rows_distinct(composition))


class Talk(TrialStep, TurnStep):
    """Send two prompts. Each must reach the model and be answered, and the second must come with the first."""

    verb = "talk"

    async def take(self, context: Context) -> None:
        for prompt in ("Say hello", "Say more"):
            reply = f"Reply {os.urandom(4).hex()}."
            said = context.track.add(await chat(context.track.session, prompt, reply))
            context.expect(turn.completed(said))
            context.expect(profile.carried(said, prompt, reply))
        context.record(resume.history_kept(*context.track.latest_two).showing("contained"))

    def authored(self, *, is_last: bool) -> list[Written]:
        said: list[Written] = [{"prompt": "Say hello", "replies": ["Hello there."]}]
        heard: Written = {"expect": {"request": {"contains": ["Say hello"]}, "reply": "Hello there."}}
        return [*said, heard, {"prompt": "Say more"}, {"expect": {"kept": "history"}}] if is_last else said


class EachPreset(TrialStep):
    """Take a turn with a built-in tool in each preset. The model must be offered all that it is without plugins."""

    verb = "each_preset"

    async def take(self, context: Context) -> None:
        rig, before, runs = context.rig, (await context.baseline()).presets, list[PresetRun]()
        sessions: dict[str, str] = {}
        for preset in await rig.presets():
            runs.append(run := await run_preset(rig, preset))
            sessions |= {preset: rig.sessions[-1].id} if run.offered and not run.turn_error else {}
        broken = next((run.preset for run in runs if run.refusal or run.turn_error), "")
        context.record(plugin_tools.presets_start(runs, before), _in_preset(broken))
        context.record(plugin_tools.presets_answer(runs, before), _in_preset(broken))
        context.record(kept := profile.tools_kept(runs, before), _offering(kept, runs, before))
        context.record(plugin_tools.none_hidden(runs, before))
        usual = [schema for run in before.values() for schema in run.schemas]
        context.record(schemas.acceptable([each for run in runs for each in run.schemas if each not in usual]))
        for preset, session in sessions.items():
            if preset != context.find(MAIN).latest.preset:
                await self._call_built_in(context, preset, session)

    async def _call_built_in(self, context: Context, preset: str, session: str) -> None:
        track, known = context.go_to(context.rig.adopt(session)), len(context.results)
        halves = os.urandom(4).hex(), os.urandom(4).hex()

        def run_code(request: ModelRequest) -> Reply:
            program = {"description": "Join two words", "code": "return '{}' + '{}'".format(*halves)}
            return call(RUN_CODE, program) if request.tools == (RUN_CODE,) and not request.results else echo(request)

        said = track.add(await chat(track.session, "Join two words", run_code))
        if said.tools == (RUN_CODE,):
            context.record(turn.tool_returned(said, RUN_CODE, "".join(halves)))
        else:
            await BuiltInCall().take(context)
        # A preset may rightly have none of the harmless tools, and a machine no sandbox for code.
        for result in [each for each in context.results[known:] if each.verdict == "inconclusive"]:
            context.results.remove(result)
            context.note(f"no built-in tool was called in the preset {preset}: {result.message.splitlines()[0]}")


def _in_preset(preset: str, *then: Written) -> Repetition:
    return Repetition([[{"new": preset}, {"prompt": "Say hello"}, *then]])


def _offering(kept: Result, runs: Sequence[PresetRun], before: dict[str, PresetRun]) -> Repetition | None:
    for run in (each for each in runs if each.preset in before):
        usual = {*(before[run.preset].offered or ()), *(run.registry.visible if run.registry else ())}
        names = [name for name in kept.missing if name in usual and name not in (run.offered or ())]
        if names and RUN_CODE not in (run.offered or ()):
            return _in_preset(run.preset, {"expect": {"tools": {"names": names}}})
    return next((_in_preset(name) for name in kept.missing if name in before), None)


class Screens(TrialStep):
    """Open a conversation, the settings, and each page that a plugin adds to them. Nothing may crash."""

    verb = "screens"
    needs = "page"

    async def take(self, context: Context) -> None:
        from harness.drivers.ui.bundles import read_slots

        page = context.page
        page.last_session = context.find(MAIN).session
        slots = await read_slots(page, list(page.served.bundles))
        own = (screen_of(each, slots.entries) for each in slots.entries) if slots else ()
        for screen in dict.fromkeys(["conversation", GENERAL_SETTINGS, *(each for each in own if "settings" in each)]):
            obstacle = await self._go_to(context, screen)
            way = Repetition([["page", {"visit": screen}]])
            if [context.record(each, way) for each in await new_errors(context)]:
                return
            if obstacle and (page.recording.lost or COVERED in str(obstacle)):
                raise obstacle
            if obstacle and screen in ("conversation", GENERAL_SETTINGS):
                cause = f"the screen {screen} was not found, perhaps as a plugin has changed the page\n{obstacle}"
                context.expect(inconclusive(cause, "open it in your own DSH").named("page.action"))
            elif obstacle:
                context.note(f"the screen {screen} could not be reached")

    async def _go_to(self, context: Context, screen: str) -> Halt | None:
        """A plugin may greet its user with a dialog, which is put away as a user would."""
        from harness.drivers.ui.visits import Visitor
        from harness.drivers.ui.ways import Way
        from harness.evidence.screen import Visit

        page, obstacle = context.page, None
        for _ in ("as it is", "without greetings"):
            try:
                for plugin in list(page.served.bundles) * bool(obstacle):
                    with page.acting("put a greeting away"):
                        start = Visit(plugin=plugin, screen="start", language=page.language)
                        await Visitor(page, start, lambda _: False).dismiss_greeting()
                await Way(page).to(screen)
                await page.settle()
            except Halt as halt:
                if COVERED not in str(obstacle := halt):
                    break
            else:
                return None
        return obstacle

    def authored(self, *, is_last: bool) -> list[Written]:
        return [{"visit": GENERAL_SETTINGS}] if is_last else []
