"""What a home holds when its host first starts."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any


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
    """

    plugins: Sequence[str | Path] = ()
    rows: Mapping[str, Any] = field(default_factory=dict)
    patch: Sequence[Mapping[str, Any]] = ()
    files: Mapping[str, Any] = field(default_factory=dict)
    workspace: Mapping[str, Any] = field(default_factory=dict)
    env: Mapping[str, str] = field(default_factory=dict)
    engine: str | None = None
    allow_builds: Sequence[str] = ()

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
        )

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
