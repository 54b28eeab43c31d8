"""Tell which version of DSH a user has, without starting it on their home."""

import contextlib
import json
import os
import plistlib
import shutil
import struct
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from packaging.version import Version

from harness.drivers.homes.places import ProfilePlace
from harness.drivers.host.builds import find_build
from harness.system.errors import UsageError
from harness.system.folders import unlimited

DESKTOP = "DeepSeek Harness"
# The format that a release writes is in the name of each log. Only the older one tells the release.
OLDER_LOG, NEWER_LOG, OLDER_HOST = "session.v3.*", "session.v4.*", "0.1.5rc1"
LARGEST_INDEX = 64 << 20


class UsersVersion(NamedTuple):
    version: str
    source: Literal["desktop", "command", "logs"]


async def users_version(place: ProfilePlace) -> UsersVersion | None:
    if place.name.lower() == "desktop":
        if version := next(_desktop_versions(), None):
            return UsersVersion(version, "desktop")
    elif command := _users_command():
        with contextlib.suppress(UsageError):
            return UsersVersion((await find_build(command)).version, "command")
    sessions = unlimited(place.home / "sessions")
    if any(sessions.glob(f"*/*/{OLDER_LOG}")) and not any(sessions.glob(f"*/*/{NEWER_LOG}")):
        return UsersVersion(OLDER_HOST, "logs")
    return None


def _users_command() -> str | None:
    """The `dsh` that came with dsh-e2e says nothing about the user's."""
    ours = Path(sys.executable).parent
    folders = [each for each in os.get_exec_path() if Path(each) not in (ours, ours / "Scripts")]
    found = shutil.which("dsh", path=os.pathsep.join(folders))
    # Windows also looks in the working folder, which may hold anything.
    return found if found and Path(found).is_absolute() else None


def _desktop_versions() -> Iterator[str]:
    """The official Desktop has the version of its host."""
    for folder in (Path("/Applications"), Path.home() / "Applications"):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError):
            facts = plistlib.loads((folder / f"{DESKTOP}.app" / "Contents" / "Info.plist").read_bytes())
            yield str(Version(facts["CFBundleShortVersionString"]))
    if programs := os.environ.get("LOCALAPPDATA"):
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, struct.error):
            yield str(Version(_version_in_archive(Path(programs, "Programs", DESKTOP, "resources", "app.asar"))))


def _version_in_archive(archive: Path) -> str:
    """Electron's archive begins with four lengths and an index in JSON, which gives each file's place after it."""
    with archive.open("rb") as file:
        _, header_size, _, index_size = struct.unpack("<4I", file.read(16))
        manifest = json.loads(file.read(min(index_size, LARGEST_INDEX)))["files"]["package.json"]
        file.seek(8 + header_size + int(manifest["offset"]))
        return str(json.loads(file.read(min(manifest["size"], LARGEST_INDEX)))["version"])
