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
    """The host versions that have it. On others, every step must pass. Without this key, all have it."""
    blame: Annotated[Literal["plugin", "host", "engine"], one_of("plugin", "host", "engine")] | None = None
    """Whose bug it is."""
    link: Name | None = None
    """Where it was reported."""

    @property
    def defect(self) -> Defect:
        return Defect(self.summary, builds=tuple(self.builds), blame=self.blame, link=self.link)


class Scenario(Section):
    """A dsh-e2e scenario: a host, and steps to take on it."""

    version: Literal[1, "1"] = Field(alias="dsh-scenario")
    """The version of this format."""
    title: Text | None = None
    """What the scenario is about."""
    bug: Bug | None = None
    """The bug that it shows."""
    min_host: HostVersion | None = None
    """The oldest host that it can run on. On an older one it is inconclusive."""
    config: Annotated[Name | Literal[False], BeforeValidator(_config_name)] | None = None
    """The config file that the keys below are laid over, relative to this file. false: none. Default: the run's."""
    plugin: Source | None = None
    """The plugin under test: a folder or tarball relative to this file, or an npm spec. --plugin replaces it."""
    companions: list[Source] = Field(default_factory=list)
    """Other plugins to install beside it."""
    rows: dict[str, Any] = Field(default_factory=dict)
    """Row id -> that row's whole config."""
    patch: list[dict[str, JsonValue]] = Field(default_factory=list)
    """Further entries of the profile's cordis.patch.yml."""
    env: Environment = Field(default_factory=dict)
    """Extra environment for the host."""
    files: Files = Field(default_factory=dict)
    """Path under DSH_HOME -> content. A mapping is written as JSON."""
    workspace: Files = Field(default_factory=dict)
    """Path under the sessions' working folder -> content."""
    git: History | None = None
    """The working folder has these git commits, oldest first, or a sample history if this is true."""
    http: list[CannedAnswer] = Field(default_factory=list)
    """These canned answers are tried before those of the config's `exercise.http`."""
    skills: dict[SkillName, Text] = Field(default_factory=dict)
    """Name -> instructions of a skill in the working folder."""
    engine: Name | None = None
    """The engine that ${engine.command} starts. --engine replaces it."""
    timeouts: TimeoutKeys = Field(default_factory=TimeoutKeys)
    """Deadlines in seconds."""
    guard: bool = False
    """Guard the host from its start to its stop, as `check` does. The config's `exercise.allow` holds."""
    fresh: bool = False
    """Start a host for this scenario alone. Otherwise scenarios with the same host keys share one."""
    steps: Annotated[list[Step], Field(min_length=1)]
    """What to do, in order."""
