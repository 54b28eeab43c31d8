"""Find the logs in a file, an export zip or a folder. Nothing is ever extracted or written."""

import contextlib
import lzma
import os
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO

from harness.session_log.findings import NotJudged
from harness.session_log.header import LOG_NAME
from harness.session_log.unpack import check_size, is_packed
from harness.system.folders import unlimited

MAX_ZIP_LOGS = 10_000
_ZIP_START = b"PK"
# An export keeps attachments in the first two, and an attachment may itself be a log.
_NOT_SEARCHED = frozenset({"files", "media", "node_modules"})
_UNREADABLE = (OSError, EOFError, NotImplementedError, UnicodeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)


@dataclass(frozen=True)
class LogSource:
    """`name` is the log's place inside what the user named. `path` is what the rules about its name and place see."""

    name: str
    path: PurePath
    size: int
    opener: Callable[[], IO[bytes]]

    @contextlib.contextmanager
    def open(self) -> Iterator[tuple[IO[bytes], bool]]:
        """The file, and whether it is packed with zstd."""
        with _readable(), self.opener() as file:
            packed = is_packed(file, self.path)
            check_size(0 if packed else self.size)
            yield file, packed


def file_source(path: Path, name: str = "") -> LogSource:
    with _readable():
        size = unlimited(path).stat().st_size
    place = Path(os.path.normpath(path.absolute()))
    return LogSource(name or path.name, place, size, lambda: unlimited(path).open("rb"))


@contextlib.contextmanager
def find_logs(path: Path, *, may_be_none: bool = False) -> Iterator[list[LogSource]]:
    """An export's own session comes first. Raises NotJudged if there is no log to be had."""
    with contextlib.ExitStack() as stack:
        with _readable():
            if path.is_dir():
                logs = _in_folder(path)
            elif not unlimited(path).is_file():
                raise NotJudged("there is no such file or folder.")
            elif _is_zip(path):
                logs = _in_zip(stack.enter_context(zipfile.ZipFile(path)))
            else:
                logs = [file_source(path)]
        if not (logs or may_be_none):
            raise NotJudged("it holds no session log. A DSH home has them as sessions/*/*/session.v4.jsonl.zstd.")
        yield logs


def files_in(path: Path) -> list[PurePosixPath]:
    """The files of a folder or a zip among which there may be logs."""
    with _readable():
        if path.is_dir():
            return _walk(path)
        if not _is_zip(path):
            return []
        with zipfile.ZipFile(path) as archive:
            return list(_entries(archive))


def sessions_folder(path: Path) -> Path | None:
    """The folder of a home's logs, if `path` is a home or that folder."""
    return next(
        (found for found in (path / "sessions", path.resolve()) if found.is_dir() and found.name == "sessions"), None
    )


@contextlib.contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        raise NotJudged(f"it cannot be read: {error}. If it is a download or a copy, get it again.") from error


def _is_zip(path: Path) -> bool:
    with unlimited(path).open("rb") as file:
        return file.read(2) == _ZIP_START or path.suffix.lower() == ".zip"


def _walk(root: Path) -> list[PurePosixPath]:
    root, found = unlimited(root), []
    for folder, children, names in os.walk(root / "sessions" if (root / "sessions").is_dir() else root):
        children[:] = set(children) - _NOT_SEARCHED
        found += [PurePosixPath(Path(folder, name).relative_to(root).as_posix()) for name in names]
    return found


def _entries(archive: zipfile.ZipFile) -> dict[PurePosixPath, zipfile.ZipInfo]:
    files = [(entry.filename.replace("\\", "/"), entry) for entry in archive.infolist()]
    # macOS adds a twin of each file.
    return {PurePosixPath(name): entry for name, entry in files if not name.endswith("/") and "__MACOSX/" not in name}


def _in_folder(root: Path) -> list[LogSource]:
    names = _newest_logs(_walk(root))
    return [file_source(root / name, str(name)) for name in names if unlimited(root / name).is_file()]


def _in_zip(archive: zipfile.ZipFile) -> list[LogSource]:
    entries = _entries(archive)
    names = _newest_logs(name for name in entries if _NOT_SEARCHED.isdisjoint(name.parts))
    names = names or [name for name in entries if name.match("[!.]*.jsonl") or name.match("[!.]*.jsonl.zstd")]
    if len(names) > MAX_ZIP_LOGS:
        raise NotJudged(f"it holds more logs than the limit of {MAX_ZIP_LOGS:,}. Unzip it and inspect the folder.")
    if any(entries[name].flag_bits & 1 for name in names):
        raise NotJudged("the zip has a password. Unzip it and inspect the folder.")
    check_size(sum(entries[name].file_size for name in names))
    return [LogSource(str(name), name, entries[name].file_size, partial(archive.open, entries[name])) for name in names]


def _newest_logs(paths: Iterable[PurePosixPath]) -> list[PurePosixPath]:
    """After a migration the old file stays, and the host reads only the newest."""
    by_folder = defaultdict(list)
    for path in paths:
        if name := LOG_NAME.fullmatch(path.name):
            by_folder[path.parent].append((int(name[1] or 0), path))
    return sorted((max(logs)[1] for logs in by_folder.values()), key=lambda path: (len(path.parts), path))
