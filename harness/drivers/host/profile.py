"""What a home holds when its host first starts."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.drivers.host import real_models

if TYPE_CHECKING:
    from harness.drivers.host.canned import CannedAnswer
    from harness.drivers.host.commits import Commit
    from harness.drivers.host.guard_keys import Allowed, GuardKeys


@dataclass(frozen=True, kw_only=True)
class Profile:
    """Texts may hold ${home}, ${workspace}, ${engine.command} and ${engine.args}.

    plugins:    folders, tarballs or npm specs
    rows:       row id -> that row's whole config
    patch:      further entries of cordis.patch.yml, such as {"insert": [...]} or {"id": ..., "disabled": True}
    files:      path under DSH_HOME -> text, or a value to write as JSON
    workspace:  the same, under the sessions' working folder
    env:        extra environment for the host
    engine:     the engine that ${engine.*} starts
    allow_builds: the dependencies whose install scripts pnpm may run
    guard:      with it, the host is guarded from before its start until after its end
    http:       canned answers, which are served whether or not the host is guarded
    allow:      what the guard lets through whenever it is on, also if only a step switches it on
    git:        the workspace's commits, or whether it has our sample history. By default, a guarded host's has
    starts_elsewhere: whether the host's process starts outside the workspace. By default, a guarded host's does
    is_control: nothing lifts its guard, or allows anything
    """

    plugins: Sequence[str | Path] = ()
    rows: Mapping[str, Any] = field(default_factory=dict)
    patch: Sequence[Mapping[str, Any]] = ()
    files: Mapping[str, Any] = field(default_factory=dict)
    workspace: Mapping[str, Any] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    engine: str | None = None
    allow_builds: Sequence[str] = ()
    guard: "GuardKeys | None" = None
    http: "Sequence[CannedAnswer]" = ()
    allow: "Allowed | None" = None
    git: "bool | Sequence[Commit] | None" = None
    starts_elsewhere: bool | None = None
    is_control: bool = False

    def __post_init__(self) -> None:
        """A test may write canned answers and commits as plain mappings, as YAML does."""
        if self.http:
            from harness.drivers.host.canned import CannedAnswer

            object.__setattr__(self, "http", tuple(map(CannedAnswer.model_validate, self.http)))
        if self.git and self.git is not True:
            from harness.drivers.host.commits import read_commits

            object.__setattr__(self, "git", read_commits(self.git))

    def __or__(self, other: "Profile") -> "Profile":
        """Both together. Where they name the same row, file or variable, the right one wins."""
        return Profile(
            plugins=(*self.plugins, *other.plugins),
            rows={**self.rows, **other.rows},
            patch=(*self.patch, *other.patch),
            files={**self.files, **other.files},
            workspace={**self.workspace, **other.workspace},
            env={**self.env, **other.env},
            engine=other.engine or self.engine,
            allow_builds=(*self.allow_builds, *other.allow_builds),
            guard=other.guard or self.guard,
            # The first answer that fits is given.
            http=(*other.http, *self.http),
            allow=other.allow or self.allow,
            git=self.git if other.git is None else other.git,
            starts_elsewhere=self.starts_elsewhere if other.starts_elsewhere is None else other.starts_elsewhere,
            is_control=self.is_control or other.is_control,
        )

    def guarded(self) -> "Profile":
        """The profile for a host that gets input which we made up."""
        from harness.drivers.host.guard_keys import GuardKeys

        return replace(self, guard=self.guard or GuardKeys())

    def as_control(self) -> "Profile":
        """The same world, from which nothing reaches a real model or service, whatever the subject may reach."""
        return replace(
            self._with_scripted_model(),
            engine=None if (self.engine or "").strip().lower().endswith(":own") else self.engine,
            guard=None,
            http=(*(self.guard.http if self.guard else ()), *self.http),
            allow=None,
            git=self.git or self.has_history,
            starts_elsewhere=self.has_own_start_folder,
            is_control=True,
        ).guarded()

    def _with_scripted_model(self) -> "Profile":
        return replace(
            self,
            rows=real_models.rows_without(self.rows),
            patch=real_models.patch_without(self.patch),
            files=real_models.files_without(self.files),
            workspace=real_models.files_without(self.workspace),
            env=real_models.env_without(self.env),
        )

    @property
    def names_real_model(self) -> bool:
        """Then its control differs in more than the plugin."""
        return self._with_scripted_model().key() != self.key()

    @property
    def has_history(self) -> bool:
        return self.guard is not None if self.git is None else bool(self.git)

    @property
    def has_own_start_folder(self) -> bool:
        return self.guard is not None if self.starts_elsewhere is None else self.starts_elsewhere

    @property
    def bare(self) -> bool:
        """Whether the host runs nothing but its own code and settings."""
        return not (self.plugins or self.rows or self.patch or self.files or self.env)

    def without(self, plugin: str | None) -> "Profile":
        return replace(self, plugins=[each for each in self.plugins if str(each) != plugin])

    def replacing(self, plugin: str | None, other: str | Path) -> "Profile":
        return replace(self, plugins=[other if str(each) == plugin else each for each in self.plugins])

    def key(self) -> str:
        return json.dumps([getattr(self, part.name) for part in fields(self)], default=str)

    def patch_entries(self) -> list[Mapping[str, Any]]:
        return [*self.patch, *({"id": row, "config": config} for row, config in self.rows.items())]
