"""Read a scenario file, and work out the host that it needs."""

import functools
import json
from dataclasses import dataclass, replace
from pathlib import Path

from packaging.version import Version
from pydantic import ValidationError

from harness.drivers.host.canned import origin_of
from harness.drivers.host.profile import Profile
from harness.drivers.host.sent import not_recorded
from harness.plans.config.keys import Config
from harness.plans.config.settings import Settings
from harness.plans.scenario.keys import Scenario
from harness.plans.scenario.migration import migrated, old_verb
from harness.plans.scenario.order import Misplaced, check_order
from harness.plans.scenario.trials import run_trial
from harness.run.case import Case
from harness.run.plan import Plan, Stage
from harness.run.pool import Starter
from harness.run.repeat import VERSION
from harness.steps.calls.verbs import SwitchGuard
from harness.steps.engine import Misbehave
from harness.steps.expect import ExpectStep
from harness.steps.install import Compose, Pack
from harness.steps.keys import in_fixtures
from harness.steps.life_cycle import Start
from harness.steps.plugin import Add, Remove
from harness.steps.step import Step
from harness.steps.trial import RunTrial
from harness.steps.witness import Witness
from harness.system.documents import Document
from harness.system.errors import Unavailable, UsageError
from harness.system.paths import SUITES
from harness.system.waiting import Timeouts

MARKER = "dsh-scenario"


@dataclass(frozen=True)
class ScenarioFile:
    """`plugin` is the plugin under test. `lines` holds each step's line."""

    path: Path
    scenario: Scenario
    lines: list[int]
    profile: Profile
    plugin: str | None
    timeouts: Timeouts
    for_trials: Settings

    @property
    def shares_host(self) -> bool:
        """The host's own MCP client lists the witness's tools only at boot, and that is a link of the proof."""
        if self.scenario.guard or any(step.needs_own_host for step in self.scenario.steps):
            return False
        return not self.scenario.fresh and not any(
            "${witness." in json.dumps(entry, default=str) for entry in self.profile.patch
        )

    @property
    def alters_host(self) -> bool:
        """Whether no other scenario can use the host after it."""
        return any(step.alters_host for step in self.scenario.steps)

    @property
    def title(self) -> str:
        return self.scenario.title or self.path.stem

    def require_host(self, version: str) -> None:
        if (oldest := self.scenario.min_host) and Version(version) < Version(oldest):
            raise Unavailable(
                "scenario.host", f"this scenario cannot run on dsh {version}", f"run it on {oldest} or later"
            )

    def plan(self, start: Starter, case: Case) -> Plan:
        scenario = self.scenario
        places = [f"{self.path.name}:{line}" for line in self.lines]
        expected = [step.expect.rows for step in scenario.steps if isinstance(step, ExpectStep)]
        boots = not any(isinstance(step, Pack) for step in scenario.steps[:1])
        has_own_host = not all(isinstance(step, RunTrial) for step in scenario.steps)
        with_plugin = self.profile.without(self.plugin) | Profile(plugins=[self.plugin or ""])
        return Plan(
            profile=self.profile if has_own_host else Profile(),
            run_trial=functools.partial(run_trial, self.for_trials, with_plugin, start, case) if self.plugin else None,
            improvises=not boots or any(step.makes_up_input for step in scenario.steps),
            stages=[Stage(self.title, scenario.steps, places=places)],
            plugin=self.plugin if has_own_host else None,
            boots=boots and has_own_host,
            shared=self.shares_host and boots and has_own_host,
            timeouts=self.timeouts,
            bug=scenario.bug.defect if scenario.bug else None,
            unwatched_rows=frozenset(row for rows in expected for row, phase in rows.items() if phase == "inactive"),
        )


def load(path: Path, settings: Settings | None = None) -> ScenarioFile:
    """Raises UsageError, with the file and line, for any mistake that shows without a host."""
    document = Document(path)
    _check_version(document)
    scenario, places = _validated(document)
    try:
        check_order(scenario.steps)
    except Misplaced as error:
        raise document.error(("steps", places[error.index]), str(error)) from None
    _check_bug(document, scenario)

    settings = settings or Settings()
    # The shipped bugs are those of our own fixtures, whatever the run is about.
    flags = Settings() if path.resolve().is_relative_to(SUITES) else settings
    config = _base_config(document, scenario, settings)
    plugin = flags.plugin or scenario.plugin or config.plugin
    at_start = plugin if _starts_with_plugin(document, scenario, plugin) else None
    profile = config.model_copy(update={"plugin": None}).profile() | _own_profile(scenario, at_start)
    if "${engine." in profile.key():
        profile = replace(profile, engine=next(iter(flags.engines), None) or _engine(document, scenario.engine))
    profile = profile.guarded() if scenario.guard else profile
    _check_needs(document, scenario, profile)
    # A slow machine's deadlines hold for every scenario, even one that takes no config from the run.
    deadlines = config.timeouts.model_dump(exclude_none=True) | scenario.timeouts.model_dump(exclude_none=True)
    lines = [document.line(("steps", index)) for index in places]
    config_path = _config_path(document, scenario, settings)
    for_trials = replace(settings, config_path=config_path, plugin=plugin, quick=False)
    return ScenarioFile(path, scenario, lines, profile, plugin, replace(settings.timeouts, **deadlines), for_trials)


def _validated(document: Document) -> tuple[Scenario, list[int]]:
    """With the old steps migrated. Also gives the index in the file of each step."""
    written = steps if isinstance(steps := document.data.get("steps"), list) else []
    old = [index for index, step in enumerate(written) if old_verb(step)]
    if old:
        document.data["steps"] = ["restart" if index in old else step for index, step in enumerate(written)]
    scenario = document.validate(Scenario)
    current: dict[int, Step | None] = dict(enumerate(scenario.steps))
    for index in old:
        try:
            current[index] = migrated(written, index, document.path.parent.absolute())
        except ValidationError as error:
            raise document.error(("steps", index), error.errors()[0]["msg"]) from None
    kept = {index: step for index, step in current.items() if step}
    # The trial `upgrade` installs and starts both versions itself.
    if any(old_verb(step) == "old_version" for step in written):
        kept = {index: step for index, step in kept.items() if not isinstance(step, Pack | Add | Compose | Start)}
    return scenario.model_copy(update={"steps": list(kept.values())}), list(kept)


def _check_version(document: Document) -> None:
    """First, because the keys of another format would only give a list of false mistakes."""
    data = document.data
    if not isinstance(data, dict) or (MARKER not in data and "steps" not in data):
        raise document.error((), f"not a scenario. One starts with `{MARKER}: {VERSION}` and has `steps`.")
    if (version := str(data.get(MARKER, VERSION))) != str(VERSION):
        newer = version.isdecimal() and len(version) < 9 and int(version) > VERSION
        message = f"format {version} is newer than this dsh-e2e, which reads format {VERSION}. Upgrade dsh-e2e."
        raise document.error((MARKER,), message if newer else f"write `{MARKER}: {VERSION}`")


def _check_bug(document: Document, scenario: Scenario) -> None:
    failing = [index for index, step in enumerate(scenario.steps) if step.fails]
    if scenario.bug and not failing:
        raise document.error(("bug",), "no step shows it. Add `fails: WORDS OF THE FAILURE` to the step that does.")
    if failing and not scenario.bug:
        raise document.error(("steps", failing[0], "fails"), "declare the bug at the top: `bug: {summary: ...}`")


def _engine(document: Document, name: str | None) -> str | None:
    if name is None:
        return None
    from harness.drivers.acp.recipe import OWN, choose

    # A file from a stranger must not spend the user's credit.
    if name.strip().lower().endswith(OWN):
        raise document.error(("engine",), f"a file cannot choose your own account. Pass `--engine {name}`.")
    if name.lower().endswith((".yaml", ".yml")):
        name = str(document.path.parent.absolute() / name.replace("\\", "/"))
    try:
        choose(name)
    except UsageError as error:
        raise document.error(("engine",), str(error)) from None
    return name


def _check_needs(document: Document, scenario: Scenario, profile: Profile) -> None:
    text = profile.key()
    if scenario.engine and "${engine." not in text:
        raise document.error(("engine",), "nothing starts it. Give ${engine.command} and ${engine.args} to a plugin.")
    scripted = "${engine." in text and (profile.engine or "scripted").lower().partition(":")[0] == "scripted"
    later = [answer for step in scenario.steps if isinstance(step, SwitchGuard) for answer in step.http]
    answered = {answer.origin for answer in (*profile.http, *later)}
    for index, step in enumerate(scenario.steps):
        for request in step.expect.sent if isinstance(step, ExpectStep) else ():
            if not request.is_to_host and origin_of(request.url) not in answered:
                raise document.error(("steps", index), ". Remedy: ".join(not_recorded(request.url)))
        if isinstance(step, Witness) and not step.witness and "${witness." not in text:
            raise document.error(("steps", index), "nothing knows the witness. Use ${witness.url} in the host's ")
        if isinstance(step, Misbehave) and not scripted:
            raise document.error(("steps", index), "this needs the scripted engine, started by ${engine.command}")


def _config_path(document: Document, scenario: Scenario, settings: Settings) -> Path | None:
    if scenario.config is None or scenario.config is False:
        return settings.config_path if scenario.config is None else None
    if not (path := document.path.parent / str(in_fixtures(scenario.config)).replace("\\", "/")).is_file():
        raise document.error(("config",), f"{path} does not exist. Give a file relative to this one, or false.")
    return path


def _base_config(document: Document, scenario: Scenario, settings: Settings) -> Config:
    return (
        settings.config
        if scenario.config is None
        else Settings(config_path=_config_path(document, scenario, settings)).config
    )


def _starts_with_plugin(document: Document, scenario: Scenario, plugin: str | None) -> bool:
    """It does, unless the first step about the plugin under test packs or adds it."""
    for index, step in enumerate(scenario.steps):
        if isinstance(step, Pack | Add | Remove | RunTrial) and (
            isinstance(step, RunTrial) or getattr(step, step.verb) is None
        ):
            if plugin is None:
                raise document.error(
                    ("steps", index), f"name a plugin after `{step.verb}:`, or set `plugin` at the top"
                )
            return isinstance(step, Remove | RunTrial)
    return True


def _own_profile(scenario: Scenario, plugin: str | None) -> Profile:
    skills = {f".dsh/skills/{name}/SKILL.md": _skill_file(name, text) for name, text in scenario.skills.items()}
    return Profile(
        plugins=[*scenario.companions, *filter(None, [plugin])],
        rows=scenario.rows,
        patch=scenario.patch,
        files=scenario.files,
        workspace=scenario.workspace | skills,
        git=scenario.git,
        http=scenario.http,
        env=scenario.env,
    )


def _skill_file(name: str, instructions: str) -> str:
    """The description leaves the instructions out, so that finding them in a request proves that the skill loaded."""
    return f"---\nname: {json.dumps(name)}\ndescription: The {name} skill.\n---\n{instructions}\n"
