"""Find the user's DSH homes and their profiles."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from harness.drivers.packages.manifest import read_any_manifest
from harness.evidence.package import section
from harness.system.errors import UsageError
from harness.system.files import user_path

PROFILES = "profiles"
PROFILE_FILES = ("package.json", "cordis.patch.yml", "node_modules")


@dataclass(frozen=True)
class ProfilePlace:
    home: Path
    name: str

    @property
    def folder(self) -> Path:
        return self.home / PROFILES / self.name

    @property
    def plugin_count(self) -> int:
        return len(section(read_any_manifest(self.folder), "dependencies"))

    def holds(self, path: Path) -> bool:
        """Whether a write to this path would land in the home."""
        return any(path.resolve().is_relative_to(folder.resolve()) for folder in (self.home, self.folder))


def usual_homes() -> list[Path]:
    """That of the `dsh` command and the official Desktop, then that of another program called DSH Desktop."""
    chosen = os.environ.get("DSH_HOME", "").strip()
    if sys.platform == "win32":
        settings = Path(os.environ.get("APPDATA") or Path.home() / "AppData" / "Roaming")
    else:
        settings = Path.home() / ("Library/Application Support" if sys.platform == "darwin" else ".config")
    return [user_path(chosen) if chosen else Path.home() / ".dsh", settings / "dsh-desktop" / "harness"]


def profiles_in(home: Path) -> list[ProfilePlace]:
    folders = sorted((home / PROFILES).glob("*")) if (home / PROFILES).is_dir() else []
    return [ProfilePlace(home.absolute(), each.name) for each in folders if _is_profile(each)]


def find_profiles(given: Path | None, name: str | None) -> list[ProfilePlace]:
    """Those that may be meant. `given` is a home or a profile's folder. One that has plugins wins over any without."""
    if given and (folder := Path(os.path.normpath(given.absolute()))).parent.name == PROFILES and _is_profile(folder):
        given, name = folder.parents[1], name or folder.name
    homes = [given] if given else usual_homes()
    if not (found := list(dict.fromkeys(place for home in homes for place in profiles_in(home)))):
        tried = ", ".join(map(str, homes))
        raise UsageError(f"No DSH home was found in {tried}. Give the folder that holds `profiles`, usually .dsh.")
    if name is None:
        return [place for place in found if _has_additions(place)] or found
    exact, alike = ([place for place in found if fold(place.name) == fold(name)] for fold in (str, str.casefold))
    if not alike:
        raise UsageError(f"There is no profile {name!r}. There are: {', '.join(place.name for place in found)}.")
    return exact or alike


def _is_profile(folder: Path) -> bool:
    return folder.name != "node_modules" and any(os.path.lexists(folder / name) for name in PROFILE_FILES)


def _has_additions(place: ProfilePlace) -> bool:
    """A profile whose manifest is damaged counts too, as that may be what the user has come about."""
    return bool(place.plugin_count) or not read_any_manifest(place.folder)
