"""Read a user's profile, however damaged it is."""

import codecs
import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from harness.drivers.homes.dummies import Cleaner
from harness.drivers.homes.host_yaml import read_yaml
from harness.drivers.homes.places import ProfilePlace
from harness.drivers.homes.plugins import Plugin, find_package, packages_in
from harness.drivers.homes.settings import (
    OLDER_SETTINGS,
    PATCH,
    Layer,
    Setting,
    dummy_variables,
    setting_of,
    with_own_code,
)
from harness.drivers.host.real_models import CREDENTIALS
from harness.drivers.packages.manifest import is_plugin, read_any_manifest, read_manifest
from harness.evidence.package import HOST_SCOPE, section
from harness.evidence.profile import Damage
from harness.system.documents.slips import Mistake
from harness.system.errors import UsageError

BASE, WEB = f"{HOST_SCOPE}dsh-base", f"{HOST_SCOPE}dsh-web-app"
# The other ways to use the host, in whose place the copy has the web UI.
OTHER_APPS = tuple(f"{HOST_SCOPE}dsh-{name}" for name in ("headless", "acp-app", "sdk-app", "sdk-minimal"))
WAIVERS = "compatibility.json"


@dataclass
class UserProfile:
    """It holds no secret, but for those that the `cleaner` has learnt in order to keep them out.

    `installed` are in the host's order, those that are switched off last. `variables` are dummies for the environment.
    `waivers` are the host's refusals of a version that the user has overruled.
    """

    place: ProfilePlace
    installed: list[Plugin]
    settings: list[Setting] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)
    waivers: dict[str, list[str]] = field(default_factory=dict)
    damage: list[Damage] = field(default_factory=list)
    other_apps: list[str] = field(default_factory=list)
    cleaner: Cleaner = field(default_factory=Cleaner)

    @property
    def plugins(self) -> list[Plugin]:
        return [plugin for plugin in self.installed if plugin.is_on]


def read_plugins(place: ProfilePlace) -> UserProfile:
    """Without its settings."""
    profile = UserProfile(place, [])
    sources, bundles = _manifest(profile)
    profile.other_apps = [name for name in bundles if name in OTHER_APPS]
    for name in dict.fromkeys([*bundles, *sources]):
        # What the host supplies is never taken from the profile, whose links to it may be stale.
        folder = find_package(place.folder, name) if name in sources or not name.startswith(HOST_SCOPE) else None
        plugin = Plugin(name, sources.get(name, ""), folder, name in bundles)
        if name not in (BASE, WEB, *OTHER_APPS):
            profile.installed.append(plugin)
    return profile


def read_profile(place: ProfilePlace) -> UserProfile:
    profile = read_plugins(place)
    profile.cleaner = cleaner = Cleaner(place, {key for plugin in profile.installed for key in plugin.secret_keys})
    files: dict[Layer, Path] = {
        "profile": place.folder / PATCH,
        "home": place.home / PATCH,
        "older": place.home / OLDER_SETTINGS,
    }
    entries = [(layer, *each) for layer, file in files.items() for each in _entries(profile, layer, file)]
    # A secret that one key gives away may stand under another too.
    written = [entry for _, _, entry in entries]
    cleaner.clean(written)
    code = [str(written), *(f"{plugin.code} {plugin.patch}" for plugin in profile.plugins)]
    profile.variables = dummy_variables(place.home, cleaner, code)
    for layer, line, entry in entries:
        scripts = with_own_code(entry, files[layer], place, cleaner)
        setting = setting_of(layer, f"{_shown(place, files[layer])}:{line}", entry, cleaner, scripts)
        profile.settings += filter(None, [setting])
    profile.waivers = _waivers(place.folder / WAIVERS)
    profile.damage += _damage_to_credentials(place.home / CREDENTIALS)
    return profile


def _damage_to_credentials(file: Path) -> Iterator[Damage]:
    """The copy has no such file, so its host cannot show what the real one refuses."""
    try:
        if not file.is_file():
            return
        if sys.platform != "win32" and file.stat().st_mode & 0o077:
            yield Damage(file.name, 0, "other users can read it, so DSH refuses it. Run `chmod 600` on it")
        read_yaml(file)
    except OSError as error:
        yield Damage(file.name, 0, f"it cannot be read: {error.strerror}")
    except Mistake as mistake:
        yield Damage(file.name, mistake.line + 1, str(mistake).rstrip("."))


def _manifest(profile: UserProfile) -> tuple[dict[str, str], list[str]]:
    """Where each package came from, and the bundles. Without a sound manifest, every plugin in the folder is on."""
    place, file = profile.place, profile.place.folder / "package.json"

    def damaged(problem: str, line: int = 0) -> None:
        profile.damage.append(Damage(_shown(place, file), line, problem))

    try:
        manifest = read_manifest(place.folder) if file.is_file() else None
    except UsageError as error:
        line, _, problem = str(error).removeprefix(f"{file}:").partition(" ")
        damaged(problem.rstrip("."), int(line.rstrip(":") or 0))
    else:
        if manifest and file.read_bytes().startswith(codecs.BOM_UTF8):
            damaged("it starts with a byte order mark, which DSH cannot read. Save it as UTF-8 without BOM")
        bundles: Any = manifest
        for key in ("dsh", "profile", "bundles"):
            bundles = bundles.get(key) if isinstance(bundles, dict) else None
        if manifest and isinstance(bundles, list):
            names = [name for name in bundles if isinstance(name, str)]
            wanted = [BASE] * (OTHER_APPS[-1] not in names) + [WEB] * (place.name == "web")
            if lacking := [name for name in wanted if name not in names]:
                damaged(f"its list `bundles` lacks {' and '.join(lacking)}, without which DSH does not start")
            return section(manifest, "dependencies"), names
        damaged("it is missing" if manifest is None else "it has no list `bundles` under `dsh` and `profile`")
    modules = place.folder / "node_modules"
    names = [name for name in packages_in(modules) if is_plugin(read_any_manifest(modules / name))]
    return dict.fromkeys(names, ""), names


def _entries(profile: UserProfile, layer: Layer, file: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    def damaged(problem: str, line: int = 0) -> None:
        profile.damage.append(Damage(_shown(profile.place, file), line, problem))

    try:
        if not file.is_file():
            return None
        value, lines = read_yaml(file)
    except OSError as error:
        return damaged(f"it cannot be read: {error.strerror}")
    except Mistake as mistake:
        return damaged(str(mistake).rstrip("."), mistake.line + 1)
    if layer == "older":
        sections = value.items() if isinstance(value, dict) else ()
        yield from ((line, {"id": row, "config": config}) for line, (row, config) in zip(lines, sections, strict=False))
    elif not isinstance(value, list):
        damaged("it must be a list of entries that start with `- `. With no entries, it must hold `[]`")
    else:
        for line, entry in zip(lines, value, strict=True):
            if isinstance(entry, dict):
                yield line, entry
            else:
                damaged("this entry must consist of `key: value` lines", line)
    return None


def _waivers(file: Path) -> dict[str, list[str]]:
    """The host takes a file that it cannot read as one with none."""
    try:
        waivers = json.loads(file.read_text("utf-8")) if file.is_file() else {}
    except (OSError, ValueError, RecursionError):
        return {}
    listed = waivers.items() if isinstance(waivers, dict) else ()
    return {name: [str(each) for each in versions] for name, versions in listed if isinstance(versions, list)}


def _shown(place: ProfilePlace, file: Path) -> str:
    return file.relative_to(place.home).as_posix()
