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
    """How long the host may take to start. The default is 60."""
    turn: Seconds | None = None
    """How long a turn may take to end, or an RPC to answer. The default is 60."""
    page: Seconds | None = None
    """How long the page may take to load, or to show something. The default is 60."""
    control: Seconds | None = None
    """How long a step waits for a control in the page.

    The default is 5. Time in which the page waits for a request does not count.
    """


class Config(Section):
    """The config of dsh-e2e, in the file dsh-e2e.yaml. Every key is optional."""

    plugin: PluginSource | None = None
    """The plugin under test. Give a folder or tarball relative to this file, or an npm package such as `name@1.2.0`."""
    companions: list[PluginSource] = Field(default_factory=list)
    """Other plugins to install beside it."""
    allow_builds: list[str] = Field(default_factory=list)
    """The dependencies whose install scripts you tell your users to allow."""
    env: Environment = Field(default_factory=dict)
    """More environment variables for the host."""
    files: Files = Field(default_factory=dict)
    """Files to put under `DSH_HOME`. Give each path its content. Content that is not text is written as JSON."""
    workspace: Files = Field(default_factory=dict)
    """Files to put into the sessions' working folder. Give each path its content."""
    git: History | None = None
    """The git history of the working folder. List up to 200 commits, oldest first, or give `true` for a sample."""
    rows: dict[str, Any] = Field(default_factory=dict)
    """For each row's id, the whole config of that row. A key that you leave out returns to the code's default."""
    patch: list[dict[str, JsonValue]] = Field(default_factory=list)
    """More entries for the profile's `cordis.patch.yml`, such as `{id: my-row, disabled: false}`."""
    expect: Expectations = Field(default_factory=Expectations)
    """What the plugin must do. `dsh-e2e check` verifies it."""
    exercise: ExerciseKeys = Field(default_factory=ExerciseKeys)
    """Help and limits for the calls that `dsh-e2e check` makes up."""
    bridge: BridgeKeys | None = None
    """Give this if the plugin is an ACP bridge. The suites `routing` and `bridge` then test it."""
    timeouts: TimeoutKeys = Field(default_factory=TimeoutKeys)
    """How many seconds dsh-e2e waits for things."""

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
