"""One run over many plugins, and how far it has come. A stopped run leaves this behind, and goes on from it."""

import contextlib
import hashlib
from importlib import metadata
from pathlib import Path

import msgspec

from harness.drivers.packages.building.tree import Tree
from harness.report.folder import replace_file
from harness.system import cache, scratch

NO_CONFIG = Path(__file__).with_name("no-config.yaml")
JOB_FILE = "job.json"
KEPT_JOBS = 8


class Finished(msgspec.Struct, frozen=True):
    """`stamp` is that of the plugin's files when it was checked."""

    report_folder: str
    stamp: str


class Job(msgspec.Struct, frozen=True, kw_only=True):
    """`flags` go to each plugin's own check. `selection` is whatever else tells this run from another."""

    plugins: list[str]
    flags: list[str]
    config: str | None
    selection: list[str]
    most_minutes: float
    most_megabytes: int
    keeps_downloads: bool

    def save(self) -> Path:
        identity = repr(
            [self.plugins, self.flags, self.config, self.selection, Path.cwd(), metadata.version("dsh-e2e")]
        )
        folder = cache.cache_dir() / "catalogues" / _digest(identity)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            replace_file(folder / JOB_FILE, msgspec.json.encode(self).decode())
        except OSError as error:
            raise cache.unwritable(error) from error
        cache.keep_recent(folder, KEPT_JOBS)
        return folder


class Progress:
    """The folder that `Job.save` gave."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.job = msgspec.json.decode((folder / JOB_FILE).read_bytes(), type=Job)

    def recall(self, test: str, stamp: str) -> Path | None:
        """The report that the stopped run made of this test, unless the plugin has changed since."""
        with contextlib.suppress(OSError, msgspec.DecodeError):
            finished = msgspec.json.decode((self._folder / _digest(test)).read_bytes(), type=Finished)
            return Path(finished.report_folder) if finished.stamp == stamp else None
        return None

    def remember(self, test: str, stamp: str, report_folder: Path) -> None:
        with contextlib.suppress(OSError):
            finished = Finished(str(report_folder), stamp)
            replace_file(self._folder / _digest(test), msgspec.json.encode(finished).decode())

    def forget(self) -> None:
        scratch.remove(self._folder)


def stamp_of(source: str, config: Path, host: str) -> str:
    """What a result rests on. A plugin from a registry or from git is taken to be the same."""
    files = [path for path in (Path(source), config) if path.is_file()]
    also = [host, *((path.stat().st_size, path.stat().st_mtime_ns) for path in files)]
    return Tree.around(Path(source)).digest(also) if Path(source).is_dir() else repr(also)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]
