"""The files in which a plugin may keep its data."""

import contextlib
import os
import zlib
from pathlib import Path

from harness.drivers.host.home import Home

# What the host itself keeps writing.
THE_HOSTS = {
    *("sessions", "session_projcache", "workspace.json", "logs", "cordis.yml", ".anonymous-user-id"),
    *("node_modules", ".cache", ".git"),
}
LARGEST_READ = 4 << 20


def stored_files(home: Home) -> dict[Path, int]:
    """Those in DSH_HOME, the user's home and the hidden folders of the workspace, each with a checksum."""
    found = {}
    for root in (home.dsh, home.user, *(path for path in home.workspace.glob(".*") if path.name not in THE_HOSTS)):
        for parent, folders, files in os.walk(root):
            folders[:] = [name for name in folders if name not in THE_HOSTS]
            for path in (Path(parent, name) for name in files if name not in THE_HOSTS and not name.endswith(".log")):
                with contextlib.suppress(OSError):
                    size = path.stat().st_size if path.is_file() else LARGEST_READ
                    found[path] = zlib.crc32(path.read_bytes()) if size < LARGEST_READ else size
    return found
