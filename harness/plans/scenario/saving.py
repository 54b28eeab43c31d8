"""The keys with which a saved scenario gets the host that a plan had."""

from pathlib import Path
from typing import Any

from harness.drivers.host.profile import Profile
from harness.plans.config.settings import Settings, find_config
from harness.system.paths import FIXTURES


def host_keys(settings: Settings, profile: Profile, plugin: str | None) -> dict[str, Any]:
    """What the config holds is left to it, and so are its secrets."""
    config = Settings(config_path=settings.config_path).config
    keys: dict[str, Any] = {}
    here = find_config(Path())
    # The folder's own config is found again wherever the scenario runs, on another machine too.
    if not (here and settings.config_path and here.samefile(settings.config_path)):
        keys["config"] = _written(settings.config_path) if settings.config_path else False
    if plugin and plugin != config.plugin:
        keys["plugin"] = _written(plugin)
    base = config.profile()
    others = [source for source in map(str, profile.plugins) if source not in (*map(str, base.plugins), plugin)]
    differences = {
        "companions": [_written(source) for source in others],
        **{
            name: _beyond(getattr(profile, name), getattr(base, name)) for name in ("rows", "env", "files", "workspace")
        },
        "patch": [entry for entry in profile.patch if entry not in base.patch],
        "engine": profile.engine if "${engine." in profile.key() and profile.engine != "scripted" else None,
        "guard": profile.guard is not None,
    }
    return keys | {name: value for name, value in differences.items() if value}


def _beyond(entries: dict[str, Any], base: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in entries.items() if base.get(name) != value}


def _written(source: str | Path) -> str:
    if not (path := Path(source)).exists():
        return str(source)
    if (path := path.resolve()).is_relative_to(FIXTURES):
        return f"${{fixtures}}/{path.relative_to(FIXTURES).as_posix()}"
    return path.as_posix()
