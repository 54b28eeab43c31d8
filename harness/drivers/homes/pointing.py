"""Find the file or folder of the user's that a setting points at."""

import os
import re
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import url2pathname

from harness.system.files import user_path

# A path may follow a flag, and be followed by a pattern.
AROUND_A_PATH = re.compile(r"(--?[\w-]+=)?(.*?)([\\/][^\\/*]*\*.*)?", re.DOTALL)
PROGRAM_SUFFIXES = ("", ".exe", ".cmd")


class PointedAt(NamedTuple):
    """`before` and `after` stand around the path in the setting. A folder has no `suffix`."""

    before: str
    after: str
    is_file: bool
    suffix: str


def pointed_at(text: str) -> PointedAt | None:
    """None also for a program, which the plugin needs and which holds nothing private."""
    flag, place, pattern = AROUND_A_PATH.fullmatch(text).groups("")  # type: ignore[union-attr]
    scheme = "file://" * place.startswith("file://")
    if place.startswith(("\\\\", "//")):
        return PointedAt(flag, pattern, False, "")
    try:
        path = user_path(url2pathname(urlsplit(place).path) if scheme else place)
    except (ValueError, OSError):
        return None
    # A route such as /media is no folder, even where there is one of that name.
    if not (path.is_absolute() and (path.drive or len(path.parts) > 2) and os.path.exists(path)):  # noqa: PTH110
        return None
    if (is_file := path.is_file()) and os.access(path, os.X_OK) and path.suffix.lower() in PROGRAM_SUFFIXES:
        return None
    return PointedAt(flag + scheme, pattern, is_file, path.suffix * is_file)
