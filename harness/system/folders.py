"""Reach, remove and link folders, also on Windows.

By default it allows Python paths of 260 characters. Node has no such limit, and npm and the host do write longer ones:
a session's folder repeats the whole path of its workspace.
"""

import contextlib
import ntpath
import os
import shutil
import stat
import sys
from pathlib import Path

PREFIX = "\\\\?\\"


def unlimited(path: Path) -> Path:
    """The same place, for reading, copying and removing all below it. Not for messages, nor for other programs."""
    return Path(extended(ntpath.abspath(path))) if sys.platform == "win32" else path


def extended(absolute: str) -> str:
    if absolute.startswith((PREFIX, "\\\\.\\")):
        return absolute
    return f"{PREFIX}UNC{absolute[1:]}" if absolute.startswith("\\\\") else PREFIX + absolute


def remove(folder: Path) -> None:
    folder = unlimited(folder)
    shutil.rmtree(folder, ignore_errors=True)
    if folder.exists():
        # Something in it is read-only, as git's objects are on Windows.
        for parent, folders, files in os.walk(folder):
            for path in (Path(parent, name) for name in folders + files):
                if not path.is_symlink():
                    with contextlib.suppress(OSError):
                        path.chmod(stat.S_IRWXU)
        shutil.rmtree(folder, ignore_errors=True)


def link_beside(folder: Path, name: str) -> None:
    """Make `name`, beside the folder, lead to it. An older link is replaced, and nothing else is."""
    link = folder.with_name(name)
    with contextlib.suppress(OSError, ValueError):
        link.readlink()
        link.unlink()
    if sys.platform == "win32":
        import _winapi

        # A symbolic link would need developer mode.
        try:
            _winapi.CreateJunction(str(folder.absolute()), str(link))
        except OSError as error:
            if not isinstance(error, FileExistsError):
                link.rmdir()  # On a disk that has no junctions, an empty folder is left.
            raise
    else:
        link.symlink_to(folder.name)
