"""The settings of one run, from its options and dsh-e2e.yaml."""

import contextlib
import functools
import json
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from harness.drivers.host.profile import Profile
from harness.system import progress
from harness.system.errors import UsageError
from harness.system.waiting import Timeouts

if TYPE_CHECKING:
    from harness.plans.config.keys import Config

CONFIG_NAME = "dsh-e2e.yaml"
# Notepad adds .txt, and Explorer hides the ending that a name already has.
_LIKE_A_CONFIG = re.compile(r"(?i)\.?dsh[-_. ]?e2e([-_.]?config)?([.。](ya?ml|yam|ymal|json|toml))+(\.txt)?\s*")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`plugin` takes the place of the config's. Without a config file, nothing here loads the validator."""

    config_path: Path | None = None
    plugin: str | None = None
    hosts: tuple[str, ...] = ()
    engines: tuple[str, ...] = ()
    repairs: bool = True
    quick: bool = False
    only: tuple[str, ...] = ()
    minutes: float = 0
    strict: bool = False
    upgrade_from: str | None = None
    against: str | None = None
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
    """The config of the first folder that has one. Of any other, the user hears that it is not read."""
    found = list(filter(None, map(_config_in, folders)))
    for other in list(dict.fromkeys(path.resolve() for path in found))[1:]:
        progress.show(f"note: {other} is not read, because {found[0]} is. Choose with --config.")
    return next(iter(found), None)


def _config_in(folder: Path) -> Path | None:
    try:
        alike = sorted(path for path in folder.iterdir() if _LIKE_A_CONFIG.fullmatch(path.name))
    except OSError:
        return None
    right = [path for path in alike if path.name.lower() in (CONFIG_NAME, "dsh-e2e.yml")]
    if len(right) > 1:
        raise UsageError(f"{right[0]} and {right[1].name} are both configs. Keep one, or choose with --config.")
    if alike and not right:
        raise UsageError(f"{alike[0]} would not be read. Rename it to {CONFIG_NAME}, or give it with --config.")
    return next(iter(right), None)
