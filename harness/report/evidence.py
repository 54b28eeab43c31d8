"""Copy evidence into a run's folder, without its secrets."""

import hashlib
import re
import zipfile
from collections.abc import Iterable
from pathlib import Path

from harness.redaction import redact_bytes

PICTURES = (".png", ".jpeg", ".jpg")


def folder_name(test: str) -> str:
    """Short enough for Windows, and different for each test."""
    words = re.findall(r"[^\W_]+", test.rpartition("/")[2])
    name = "-".join(word for word in words if word not in ("test", "py", "yaml"))
    return f"{name[:60].lower()}-{hashlib.sha256(test.encode()).hexdigest()[:6]}"


def keep_file(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.suffix == ".zip" and zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as old, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
            for name in old.namelist():
                new.writestr(name, old.read(name) if name.endswith(PICTURES) else redact_bytes(old.read(name)))
    elif source.suffix in PICTURES:
        target.write_bytes(source.read_bytes())
    else:
        with source.open("rb") as file:
            keep_lines(file, target)


def keep_lines(lines: Iterable[bytes], target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("wb") as file:
        file.writelines(map(redact_bytes, lines))
