"""The keys of dsh-e2e.yaml."""

from typing import Any

from pydantic import Field, JsonValue

from harness.drivers.host.commits import History
from harness.drivers.host.profile import Profile
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.keys import PluginSource
from harness.system.documents import Section
from harness.system.fields import Environment, Files, Seconds
from harness.trials.bridge.keys import BridgeKeys
from harness.trials.expect.keys import Expectations


class TimeoutKeys(Section):
    boot: Seconds | None = None
    """Until the host's ready line."""
    turn: Seconds | None = None
    """For a turn to end, or an RPC to answer."""
    page: Seconds | None = None
    """For the page to load or to show something."""
    control: Seconds | None = None
    """A step waits this long for its control, not counting the time in which the page waits for a request."""


class Config(Section):
    """dsh-e2e.yaml. Every key is optional."""

    plugin: PluginSource | None = None
    """The plugin under test: a folder or tarball relative to this file, or an npm spec."""
    companions: list[PluginSource] = Field(default_factory=list)
    """Other plugins to install beside it."""
    allow_builds: list[str] = Field(default_factory=list)
    """The dependencies whose install scripts you tell your users to allow."""
    env: Environment = Field(default_factory=dict)
    """Extra environment for the host."""
    files: Files = Field(default_factory=dict)
    """Path under DSH_HOME -> content. A mapping is written as JSON."""
    workspace: Files = Field(default_factory=dict)
    """Path under the sessions' working folder -> content."""
    git: History | None = None
    """The working folder has these git commits, oldest first, or a sample history if this is true."""
    rows: dict[str, Any] = Field(default_factory=dict)
    """Row id -> that row's whole config."""
    patch: list[dict[str, JsonValue]] = Field(default_factory=list)
    """Further entries of the profile's cordis.patch.yml."""
    expect: Expectations = Field(default_factory=Expectations)
    """What the plugin must do. `dsh-e2e check` checks it."""
    exercise: ExerciseKeys = Field(default_factory=ExerciseKeys)
    """Help for the made-up calls of `dsh-e2e check`."""
    bridge: BridgeKeys | None = None
    """The plugin is an ACP bridge: the routing and bridge suites test it in place of the reference bridge."""
    timeouts: TimeoutKeys = Field(default_factory=TimeoutKeys)
    """Deadlines in seconds."""

    def profile(self) -> Profile:
        plugins = [*self.companions, *filter(None, [self.plugin])]
        return Profile(
            plugins=plugins,
            rows=self.rows,
            patch=self.patch,
            files=self.files,
            workspace=self.workspace,
            git=self.git,
            env=self.env,
            allow_builds=self.allow_builds,
            http=self.exercise.http,
            allow=self.exercise.allow,
        )
