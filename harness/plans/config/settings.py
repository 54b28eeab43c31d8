"""The settings of one run, from its options and dsh-e2e.yaml."""

import contextlib
import functools
import json
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from harness.drivers.host.profile import Profile
from harness.system.waiting import Timeouts

if TYPE_CHECKING:
    from harness.plans.config.keys import Config

CONFIG_NAME = "dsh-e2e.yaml"


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`plugin` takes the place of the config's. Without a config file, nothing here loads the validator."""

    config_path: Path | None = None
    plugin: str | None = None
    hosts: tuple[str, ...] = ()
    engines: tuple[str, ...] = ()
    repairs: bool = True
    update_expected: bool = False
    headed: bool = False
    pause: bool = False
    round_folder: str | None = None

    @functools.cached_property
    def config(self) -> "Config":
        from harness.plans.config.keys import Config
        from harness.system.documents import Document

        config = Document(self.config_path).validate(Config) if self.config_path else Config()
        return config.model_copy(update={"plugin": self.plugin}) if self.plugin else config

    @property
    def subject(self) -> Profile:
        """The host as the user configured it."""
        profile = self.config.profile() if self.config_path or self.plugin else Profile()
        return replace(profile, engine=self.engines[0]) if self.engines and not profile.bare else profile

    @property
    def under_test(self) -> str | None:
        return self.config.plugin if self.config_path else self.plugin

    @property
    def timeouts(self) -> Timeouts:
        return Timeouts(**self.config.timeouts.model_dump(exclude_none=True)) if self.config_path else Timeouts()


def holds_plugin(folder: Path) -> bool:
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
        return bool(json.loads((folder / "package.json").read_bytes())["dsh"]["bundle"])
    return False


def find_config(*folders: Path) -> Path | None:
    return next((folder / CONFIG_NAME for folder in folders if (folder / CONFIG_NAME).is_file()), None)
