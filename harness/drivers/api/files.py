"""The files of a host's own packages, which a wheel has inside its executable and an npm build in a folder."""

import contextlib
import json
import mmap
import re
import struct
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from harness.drivers.host.builds import Build
from harness.evidence.package import HOST_SCOPE

OWN_FILE = re.compile(rf"/{HOST_SCOPE}([^/]+/(?!(?:.*/)?node_modules/).+)$")
Files = Mapping[str, Callable[[], bytes]]
"""A path such as dsh-tools/lib/index.js -> what reads it."""


@contextlib.contextmanager
def host_files(build: Build) -> Iterator[Files]:
    """None are found behind a launcher script."""
    program = Path(build.command[-1] if build.from_npm else build.command[0]).resolve()
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:

        def read(place: slice) -> bytes:
            return content[place]

        packed = {
            own[1]: partial(read, place)
            for path, place in packed_places(content).items()
            if (own := OWN_FILE.search(path.replace("\\", "/")))
        }
        yield packed or _beside(program)


def packed_places(executable: mmap.mmap) -> dict[str, slice]:
    """Where each file lies in an executable that `pkg` has made. Empty for any other."""
    archive, manifest = (_entry(executable, name) for name in (b"__pkg_archive__", b"__pkg_manifest__"))
    try:
        offsets = json.loads(executable[manifest])["offsets"] if archive and manifest else {}
    except (ValueError, KeyError):
        return {}
    start = archive.start if archive else 0
    return {path: slice(start + offset, start + offset + size) for path, (offset, size) in offsets.items()}


def _entry(executable: mmap.mmap, name: bytes) -> slice | None:
    """Its name and its content each follow their length."""
    label = struct.pack("<Q", len(name)) + name
    if (at := executable.rfind(label)) < 0:
        return None
    (size,) = struct.unpack_from("<Q", executable, at + len(label))
    return slice(start := at + len(label) + 8, start + size)


def _beside(script: Path) -> Files:
    """The script is lib/bin.js of the host's main package. npm may put the others beside that or below it."""
    scope = HOST_SCOPE.rstrip("/")
    packages = [folder for folder in script.parents if folder.parent.name == scope][:1]
    scopes = [each for package in packages for each in package.parents[1].glob(f"**/{scope}")]
    return {
        path.relative_to(folder).as_posix(): path.read_bytes
        for folder in scopes
        for pattern in ("*/package.json", "*/lib/**/*.*js")
        for path in folder.glob(pattern)
    }
