"""One version of a plugin on one host, on which parts of a record are played. Every host here is guarded."""

import functools
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import dataclass, replace

import msgspec

from harness.checks import judge
from harness.checks.api.lacks import always_throws
from harness.checks.changes.observations import Notebook
from harness.checks.result import Result, cause_of, essence
from harness.drivers.host.builds import Build
from harness.drivers.rig import Rig
from harness.evidence import screen
from harness.evidence.api import Lack
from harness.evidence.behaviour import LISTED, Play
from harness.plans.changes.replay import Replay, ScriptedCall, places_of, script_of
from harness.plans.check.opening import Opening
from harness.plans.check.plan import opening_plan, plan_for_trials
from harness.plans.config.settings import Settings
from harness.report.contributions import Contribution
from harness.report.terminal import first_line
from harness.run.plan import Plan, RunSoFar, Stage
from harness.run.plan_run import PlanRun
from harness.run.playing import played
from harness.run.pool import Starter
from harness.run.trial import Subject, Trial
from harness.steps.calls.kinds import CALLED, kind_of
from harness.steps.context import Context
from harness.system.errors import Halt
from harness.system.redaction import redact
from harness.trials.calls.trial import CallsTrial
from harness.trials.screens.trial import ScreensTrial


@dataclass
class Version:
    """It is installed and has started. `plan` is that of a guarded host with it."""

    settings: Settings
    start: Starter
    plan: Plan
    subject: Subject

    async def play_calls(self, script: Sequence[ScriptedCall]) -> Play:
        replay, subject = Replay(self.subject, script, self.settings.config.exercise), self.subject
        try:
            async with played(replace(self.plan, stages=replay.stages, counts_code=False), self.start) as run:
                failure = "" if replay.is_whole else _failure(run) or "the play broke off"
        except Halt as halt:
            failure = headline_of(halt)
        if script and not subject.takes_made_up_calls:
            failure = CallsTrial(self.settings.config.exercise).why_idle(subject)
        elif not subject.is_listed_whole:
            failure = f"dsh-e2e cannot see all that a plugin contributes on dsh {self.start.build.name}"
        return msgspec.structs.replace(replay.notebook.play, failure=failure)

    async def play_screens(self) -> tuple[Play, list[str]]:
        """With the identities of what the trial found."""
        trial = ScreensTrial(self.settings.config.exercise, self.settings.minutes)
        if trial.why_idle(self.subject):
            return self.screens_seen(None, []), []
        try:
            async with played(self._plan_of(trial), self.start) as run:
                play = self.screens_seen(run.context.rig, run.context.report.contributions, _failure(run))
                return play, identities(run)
        except Halt as halt:
            return Play(failure=headline_of(halt)), []

    def screens_seen(self, rig: Rig | None, contributions: Iterable[Contribution], trouble: str = "") -> Play:
        """From the record that the trial `screens` has left on this host. `trouble` may say why there is none."""
        name = self.subject.package.name
        notebook = Notebook(places_of(rig, name) if rig else {})
        notebook.begin("page")
        for each in (each for each in contributions if each.kind in ("slot", "page command")):
            notebook.add(each.kind, each.name, LISTED, "")
            if each.state == "not exercised":
                notebook.play.gaps.append(f"{each.kind} {each.name}, which was not shown")
        visits = toured(rig, name) if rig else []
        for visit in visits:
            notebook.add_visit(visit, lambda file: (rig.store.folder / file).read_bytes() if rig else b"")
        if self.subject.package.client and not visits:
            idle = ScreensTrial(self.settings.config.exercise).why_idle(self.subject)
            notebook.play.failure = idle or unvisited(self.start.build) or trouble or "no screen was visited"
        return notebook.play

    async def findings_of(self, trial: Trial) -> list[str]:
        if trial.why_idle(self.subject):
            return []
        async with played(self._plan_of(trial), self.start) as run:
            return identities(run)

    def _plan_of(self, trial: Trial) -> Plan:
        return replace(self.plan, stages=functools.partial(trial.stages, self.subject), trial=trial.written)


@dataclass
class Opened:
    """Without a `version`, `refusal` says why it did not start. `gaps` are what its `script` cannot show."""

    version: Version | None
    refusal: str
    findings: list[str]
    script: list[ScriptedCall]
    gaps: list[str]
    is_broken: bool = False


async def open_version(settings: Settings, start: Starter, *, explores: bool) -> Opened:
    """Install and start the plugin that the settings name. If it `explores`, its calls become the script."""
    keys, profile = settings.config.exercise, settings.subject.guarded()
    # A sample may well be for something that only the new version has.
    opening = Opening(replace(settings, quick=False), keys.model_copy(update={"samples": {}}), announces=False)
    trial = CallsTrial(keys, settings.minutes, only_explores=True)

    async def stages(run: RunSoFar) -> AsyncIterator[Stage]:
        async for stage in opening(run):
            yield stage
        if explores and opening.subject and not trial.why_idle(opening.subject):
            async for stage in trial.stages(opening.subject, run):
                yield stage

    plan = replace(opening_plan(settings, profile, opening), stages=stages)
    async with played(plan, start) as run:
        findings = [*identities(run), *_of_lacks(opening.lacks)]
        if not opening.subject:
            is_broken = any(each.result.verdict == "fail" for each in run.findings)
            return Opened(None, _failure(run), findings, [], [], is_broken)
        version = Version(settings, start, plan_for_trials(plan, profile, opening, run, settings), opening.subject)
        calls = run.context.examiner.caller.calls if run.context.examiner else []
        gaps = list(_uncalled(run.context, opening.subject)) if explores else []
        return Opened(version, "", findings, script_of(calls), gaps)


def unvisited(build: Build) -> str:
    """Why no screen can be visited on this host, if that is so."""
    return f"dsh-e2e cannot visit the screens of dsh {build.name}" if build.has_older_page else ""


def headline_of(halt: Halt) -> str:
    return redact(str(halt)).partition("\n")[0]


def toured(rig: Rig, plugin: str) -> list[screen.Visit]:
    visits = rig.store.read(screen.JOURNAL, screen.Visit)
    return [each for each in visits if each.when and each.plugin == plugin and not each.world]


def identity(found: Result | Contribution) -> str:
    """The same in two versions between which lines move, where the cause of a failure is not."""
    if isinstance(found, Contribution):
        return f"{found.kind} {essence(found.name)}"
    return f"{found.id} {essence(Notebook({}).portable(first_line(found)))}"


def identities(run: PlanRun) -> list[str]:
    failures = [each.result for each in run.findings if each.result.verdict == "fail"]
    suspects = [each for each in run.context.report.contributions if each.state == "suspect"]
    return [*map(cause_of, failures), *map(identity, failures), *map(identity, suspects)]


def _of_lacks(lacks: Sequence[Lack]) -> list[str]:
    """What the host lacks is a failure where the code must throw, and a suspect elsewhere."""
    return [
        identity(always_throws(each) if each.is_certain else Contribution("", "api", each.name.label, "suspect"))
        for each in lacks
    ]


def _failure(run: PlanRun) -> str:
    problems = [each.result for each in run.findings if not each.result.ok]
    return Notebook({}).portable(first_line(problems[-1])) if problems else ""


def _uncalled(context: Context, subject: Subject) -> Iterable[str]:
    calls = context.examiner.calls if context.examiner else {}
    for each in (each for each in subject.inventory if each.kind in CALLED):
        if not (own := calls.get((each.kind, each.name))):
            why = "" if subject.takes_made_up_calls else ", as the config skips something that the old version lacks"
            yield f"the answers of {each.kind} {each.label}, which was not called{why}"
        elif not any(judge.did_its_work(call) and call.is_plain for call in own):
            yield f"the real work of {each.kind} {each.label}, which refused every call or was stopped"
    others = (each for each in subject.inventory if each.kind not in CALLED and kind_of(each.kind).is_listed)
    if kinds := sorted({each.kind for each in others if each.plugin and not kind_of(each.kind).is_shown_to_model}):
        yield f"what its {' and '.join(f'{kind}s' for kind in kinds)} do outside an ordinary turn"
