"""Which plugins a run is to check."""

import asyncio
import contextlib
import re
from collections.abc import Sequence
from pathlib import Path

from harness.drivers.packages.pack import find_plugins, locate
from harness.system.errors import UsageError
from harness.system.files import read_text, user_path
from harness.system.redaction import redact

LARGEST_LIST = 16 << 20
# A # with no space before it belongs to a git URL.
COMMENT = re.compile(r"(^|\s)#.*")
NAMES_A_PLACE = (".", "/", "~")


def read_list(file: Path) -> list[str]:
    """One plugin a line. A folder or tarball is relative to the list."""
    sources = []
    for number, line in enumerate(read_text(file, LARGEST_LIST).splitlines(), 1):
        # Explorer's "Copy as path" adds the quotes.
        if text := COMMENT.sub("", line).strip().strip('"'):
            try:
                sources.append(_located(text, file.parent))
            except UsageError as error:
                raise UsageError(f"{file}:{number}: {error}") from None
    if not sources:
        raise UsageError(f"{file}: it names no plugin. Write one folder, tarball, git URL or npm spec a line.")
    return sources


def _located(text: str, folder: Path) -> str:
    path = folder / user_path(text.removeprefix("file:").replace("\\", "/"))
    with contextlib.suppress(OSError, ValueError):
        if path.exists() or text.startswith(NAMES_A_PLACE):
            return str(locate(path))
    if locate(text):
        raise UsageError(f"{path}: no such folder or file. A path in a list is relative to the list.")
    return text


def each_plugin(sources: Sequence[str]) -> list[str]:
    """With a workspace's plugins in its place, and none twice. Of several sources, none is downloaded here."""

    async def expand() -> list[str]:
        if len(sources) == 1:
            return await find_plugins(sources[0])
        found = []
        for source in sources:
            path = locate(source)
            try:
                found += await find_plugins(path) if path else [source]
            except UsageError:
                # Its own check says what is wrong with it, and the others go on.
                found.append(str(path))
        return found

    return list(dict.fromkeys(asyncio.run(expand())))


def name_of(source: str) -> str:
    """As it is on every machine that runs a shard. `name@1.0` could be taken for a host's tag, so it gets a space."""
    path = Path(source)
    if path.is_absolute():
        return (path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path).as_posix()
    return re.sub(r"(?<=\w)@", " ", redact(re.sub(r"//[^/@]*@", "//", source)))
