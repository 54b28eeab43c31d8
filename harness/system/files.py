"""Paths and text files as users give them."""

import json
import os
from pathlib import Path

from harness.system.errors import UsageError


def user_path(text: str) -> Path:
    """With ~ filled in. Where it names no user it stays, as in a shell; `Path.expanduser` would raise."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def read_text(path: Path, limit: int) -> str:
    """Raises UsageError for a file that cannot be read, is no text, or has more than `limit` bytes."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
        if len(data) > limit:
            raise UsageError(f"{path}: larger than the limit of {limit >> 20} MB.")
        # YAML and JSON have the same rule, and PowerShell's `>` writes UTF-16.
        return data.decode(json.detect_encoding(data))
    except OSError as error:
        raise UsageError(f"{path}: cannot read it: {error.strerror}.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{path}:{line}: not UTF-8 text ({error.reason}). Save it as UTF-8.") from None
