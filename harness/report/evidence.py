"""Copy evidence into a run's folder, without its secrets."""

import contextlib
import hashlib
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterable
from pathlib import Path, PureWindowsPath

from harness.system.folders import unlimited
from harness.system.redaction import redact_bytes

PICTURES = (".png", ".jpeg", ".jpg")
ZIP_START = b"PK\x03\x04"
DEEPEST_ZIP = 3
LEFT_OUT = b"dsh-e2e left this zip out, because it could not look for secrets in it.\n"


def folder_name(test: str) -> str:
    """Short enough for Windows, and different for each test."""
    words = re.findall(r"[^\W_]+", test.rpartition("/")[2])
    name = "-".join(word for word in words if word not in ("test", "py", "yaml"))
    return f"{name[:60].lower()}-{hashlib.sha256(test.encode()).hexdigest()[:6]}"


def keep_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.suffix == ".zip":
        target.write_bytes(_redacted_zip(source.read_bytes()))
    elif source.suffix in PICTURES:
        target.write_bytes(source.read_bytes())
    else:
        with source.open("rb") as file:
            keep_lines(file, target)


def _redacted_zip(data: bytes, depth: int = 0) -> bytes:
    """A trace holds each export that the page fetched, as a zip in the zip. What we cannot look into is left out."""
    copy = io.BytesIO()
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, True, 1) as new:
            for name in old.namelist():
                member = old.read(name)
                if member.startswith(ZIP_START):
                    member = _redacted_zip(member, depth + 1) if depth < DEEPEST_ZIP else LEFT_OUT
                elif not name.endswith(PICTURES):
                    member = redact_bytes(member)
                new.writestr(name, member)
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, ValueError, EOFError, RuntimeError):
        return LEFT_OUT
    return copy.getvalue()


def stored_file(run_folder: Path, name: str) -> Path | None:
    """The file that an entry lists. A report may come from elsewhere, so its names may not lead out of its folder."""
    place = PureWindowsPath(name)
    if place.as_posix() != name or place.anchor or ".." in place.parts or len(place.parts) < 2:
        return None
    run_folder = unlimited(run_folder)
    with contextlib.suppress(OSError, ValueError, RuntimeError):
        if (path := (run_folder / name).resolve()).is_file() and path.is_relative_to(run_folder.resolve()):
            return path
    return None


def keep_lines(lines: Iterable[bytes], target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as file:
        file.writelines(map(redact_bytes, lines))
