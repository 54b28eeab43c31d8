"""The top-level keys of a scenario file."""

import re
from typing import TYPE_CHECKING, Annotated, Any, Literal

from packaging.version import InvalidVersion, Version
from pydantic import AfterValidator, BeforeValidator, Field, JsonValue

from harness.drivers.host.canned import CannedAnswer
from harness.drivers.host.commits import History
from harness.evidence.records import Defect
from harness.plans.config.keys import TimeoutKeys
from harness.steps import step, vocabulary
from harness.steps.keys import Name, Source, Text, as_list, one_of
from harness.system.documents import Section
from harness.system.fields import Environment, Files

if TYPE_CHECKING:
    Step = step.Step
else:
    Step = vocabulary.AnyStep


def _skill_name(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", name):
        raise ValueError("the host takes only lower-case letters, digits and dashes in a skill's name")
    return name


def _version(text: str) -> str:
    """The host writes 0.2.1-rc.2 where its wheel says 0.2.1rc2."""
    try:
        return str(Version(text))
    except InvalidVersion:
        raise ValueError(f"{text!r} is not a version of DSH. Write one such as 0.2.1rc2.") from None


HostVersion = Annotated[str, AfterValidator(_version)]
Versions = Annotated[list[HostVersion], BeforeValidator(as_list, json_schema_input_type=list[str] | str)]
SkillName = Annotated[str, AfterValidator(_skill_name)]


def _config_name(value: Any) -> Any:
    if value is not False and not isinstance(value, str):
        raise ValueError("give a file's name, or false")
    return value


class Bug(Section):
    """The bug that the steps with `fails` show."""

    summary: Text
    """One line that says what goes wrong."""
    builds: Versions = Field(default_factory=list)
    """The versions of DSH that have the bug. On others, every step must pass. Without this key, all have it."""
    blame: Annotated[Literal["plugin", "host", "engine"], one_of("plugin", "host", "engine")] | None = None
    """Whose bug it is."""
    link: Name | None = None
    """The address at which it was reported."""

    @property
    def defect(self) -> Defect:
        return Defect(self.summary, builds=tuple(self.builds), blame=self.blame, link=self.link)


class Scenario(Section):
    """A dsh-e2e scenario. It sets up a host, and lists the steps to take on it."""

    version: Literal[1, "1"] = Field(alias="dsh-scenario")
    """The version of the scenario format."""
    title: Text | None = None
    """The scenario's name in reports."""
    bug: Bug | None = None
    """Declares a bug that is not fixed yet, and that the steps with `fails` show."""
    min_host: HostVersion | None = None
    """The oldest host that it can run on. On an older one it is inconclusive."""
    config: Annotated[Name | Literal[False], BeforeValidator(_config_name)] | None = None
    """The config that this scenario's keys are laid over, relative to this file.

    Give `false` for none. Without this key, it is the run's config.
    """
    plugin: Source | None = None
    """The plugin under test.

    Give a folder or tarball relative to this file, or an npm package. `--plugin` replaces it. `${fixtures}` stands for
    the folder of the fixtures that come with dsh-e2e.
    """
    companions: list[Source] = Field(default_factory=list)
    """Other plugins to install beside it."""
    rows: dict[str, Any] = Field(default_factory=dict)
    """For each row's id, the whole config of that row. A key that you leave out returns to the code's default."""
    patch: list[dict[str, JsonValue]] = Field(default_factory=list)
    """More entries for the profile's `cordis.patch.yml`, such as `{id: my-row, disabled: false}`."""
    env: Environment = Field(default_factory=dict)
    """More environment variables for the host."""
    files: Files = Field(default_factory=dict)
    """Files to put under `DSH_HOME`. Give each path its content. Content that is not text is written as JSON."""
    workspace: Files = Field(default_factory=dict)
    """Files to put into the sessions' working folder. Give each path its content."""
    git: History | None = None
    """The git history of the working folder. List up to 200 commits, oldest first, or give `true` for a sample."""
    http: list[CannedAnswer] = Field(default_factory=list)
    """These canned answers are tried before those of the config's `exercise.http`."""
    skills: dict[SkillName, Text] = Field(default_factory=dict)
    """Skills to put into the working folder. Give each name its instructions."""
    engine: Name | None = None
    """The engine that `${engine.command}` starts, by default `scripted`. `--engine` replaces it."""
    timeouts: TimeoutKeys = Field(default_factory=TimeoutKeys)
    """How many seconds dsh-e2e waits for things."""
    guard: bool = False
    """Guard the host from its start to its stop, as `check` does.

    The config's `exercise.allow` holds, and the host is not shared.
    """
    fresh: bool = False
    """Start a host for this scenario alone.

    Otherwise scenarios that set it up in the same way share one, for up to 100 sessions. Sharing ends at a failure, a
    change of plugins or settings, or the use of a control in the page. A scenario that expects `dsh_home`, `logged` or
    a request `sent` to a service always starts a new host.
    """
    steps: Annotated[list[Step], Field(min_length=1)]
    """The steps to take, in order."""
