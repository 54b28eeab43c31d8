"""Where the installed plugins' files lie in the scripts that the page loads.

The host joins many packages under one address, so a package's name in a stack frame proves nothing. Its line does.
"""

import functools
import html
import json
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import msgspec

from harness.drivers.host import observer
from harness.drivers.host.instance import Instance
from harness.evidence.package import Package
from harness.evidence.page import PageEvent
from harness.system.errors import Halt

ADDRESS = re.compile(r"""plugins/\?\?[^"'\s]+""")
FRAME = re.compile(r"https?://[^/\s]+/(plugins/[^\s)]+):(\d+):(\d+)")
FILE_FRAME = re.compile(r"(file://[^\s)]+):(\d+):(\d+)")
# How rolldown and esbuild say where a part of a bundle came from.
PART = re.compile(r"^[ \t]*//(?:#region)? ([\w./@+-]+\.[cm]?[jt]sx?)\r?$", re.MULTILINE)
MINIFIED_LINE = 1000
LONG_ADDRESS = re.compile(r"https?://[^/\s]+/plugins/\?\?[^\s),]+,[^\s)]+?(?=:\d+:\d+|[\s);]|$)")
OWN_ADDRESS = re.compile(r"plugins/(?:\?\?)?((?:@[^/,]+/)?[^/,]+)/(client[\w.-]*\.js)[&?]rev=[^,]*")


class SourceLine(msgspec.Struct, frozen=True):
    file: str
    line: int
    code: str = ""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}  {self.code}".strip()


@dataclass(frozen=True)
class Frame:
    """A place in an installed file."""

    file: Path
    line: int
    column: int


@dataclass(frozen=True)
class Span:
    """A plugin's file inside a script. Lines count from 0, and offsets in UTF-16 units, as V8 counts them."""

    package: str
    file: Path
    line: int = 0
    lines: int = sys.maxsize
    offset: int = 0
    length: int = sys.maxsize


class Served:
    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._joined: dict[str, list[Span]] = {}
        self._scripts: dict[str, str] = {}
        self._located: dict[Frame, SourceLine] = {}
        self.bundles: dict[str, Path] = {}
        """The page bundle of each installed plugin that has one."""

    async def survey(self) -> None:
        """Call it before the page loads."""
        self.bundles = installed_bundles(self._instance.home.profile)
        index = (await self._instance.request("GET", "/")).text if self.bundles else ""
        for address in set(ADDRESS.findall(html.unescape(index))).difference(self._joined):
            if "," in address and (names := [name for name in self.bundles if f"{name}/client.js" in address]):
                script = await self.script(f"/{address}")
                self._joined[address] = [span for name in names if (span := _find(name, self.bundles[name], script))]

    @property
    def joined_files(self) -> list[dict[str, str | int]]:
        """As the page's own script wants them, with lines that count from 1."""
        return [
            {"id": span.package, "address": address, "first": span.line + 1, "last": span.line + span.lines}
            for address, spans in self._joined.items()
            for span in spans
        ]

    async def script(self, path: str) -> str:
        """Not fetched by the page, whose trace would take a second to record these megabytes again."""
        if path not in self._scripts:
            response = await self._instance.request("GET", path, headers={"accept-encoding": "identity"})
            if (status := response.status_code) != 200:
                raise Halt("page.boots", f"the host answered {status} for the page's bundles at {path[:200]}")
            self._scripts[path] = response.text
        return self._scripts[path]

    def spans(self, url: str) -> list[Span]:
        address = unquote(url[url.find("plugins/") :])
        if (own := OWN_ADDRESS.fullmatch(address)) and (bundle := self.bundles.get(own[1])):
            return [Span(own[1], bundle if own[2] == "client.js" else bundle.with_name(own[2]))]
        return self._joined.get(address, [])

    def translate(self, stack: str) -> tuple[str, str]:
        """The text with the plugins' frames as those of their installed files, and whose the first such frame is."""
        owners = []

        def in_file(frame: re.Match[str]) -> str:
            for span in self.spans(frame[1]):
                if 0 < (line := int(frame[2]) - span.line) <= span.lines:
                    owners.append(span.package)
                    return f"{span.file.as_uri()}:{line}:{frame[3]}"
            return frame[0]

        return LONG_ADDRESS.sub("plugins/…", FRAME.sub(in_file, stack)), next(iter(owners), "")

    async def explain(self, error: PageEvent) -> PageEvent:
        """Add the line of the plugin's source, which the observer finds as it does for an error in the host."""
        if error.thrown and not error.thrown.file and (frame := first_frame(error.text)):
            at, thrown = await self.locate(frame), error.thrown
            thrown.file, thrown.line, thrown.code = at.file, at.line, at.code
            thrown.thrower = "library" if is_in_library(frame, at.file) else "plugin"
        return error

    async def place_in(self, stack: str) -> str:
        """FILE:LINE and the code there, for the first frame of a plugin's. Empty if it has none."""
        frame = first_frame(self.translate(stack)[0])
        return str(await self.locate(frame)) if frame else ""

    async def place_of(self, package: str, code: str) -> str:
        """The same for a piece of a plugin's bundle, if it stands there only once."""
        text = read_text(file := self.bundles[package]).replace("\r\n", "\n")
        if not code or text.count(code := code.replace("\r\n", "\n")) != 1:
            return ""
        lines = text[: text.index(code)].split("\n")
        return str(await self.locate(Frame(file, len(lines), _units(lines[-1]) + 1)))

    async def locate(self, frame: Frame) -> SourceLine:
        if frame not in self._located:
            found = None
            if self._instance.observed and self._instance.running:
                place = {"file": str(frame.file), "line": str(frame.line), "column": str(frame.column)}
                found = await observer.ask(self._instance, "locate", SourceLine, **place)
            at = found or SourceLine(frame.file.name, frame.line)
            # A map that was written in a deeper folder than it is shipped in leads out of the package.
            self._located[frame] = msgspec.structs.replace(at, file=at.file.replace("../", ""))
        return self._located[frame]


def first_frame(translated: str) -> Frame | None:
    if not (found := FILE_FRAME.search(translated)):
        return None
    return Frame(Path(url2pathname(urlsplit(found[1]).path)), int(found[2]), int(found[3]))


def installed_bundles(profile: Path) -> dict[str, Path]:
    bundles = {}
    for name in _manifest(profile).get("dependencies", {}):
        folder = profile / "node_modules" / name
        file = Package(folder, _manifest(folder), frozenset()).client_file
        if file and (folder / file).is_file():
            bundles[name] = (folder / file).resolve()
    return bundles


def _manifest(folder: Path) -> dict[str, dict[str, str]]:
    file = folder / "package.json"
    return dict(json.loads(file.read_bytes())) if file.is_file() else {}


def _find(package: str, file: Path, script: str) -> Span | None:
    text = read_text(file)
    # The host leaves out the comment that names a source map.
    code = text.rpartition("//# source")[0].rstrip() if "//# source" in text else text
    if (start := script.find(code)) < 0:
        return None
    before = script[:start]
    return Span(package, file, _lines(before), _lines(code) + 1, _units(before), _units(code))


def read_text(file: Path) -> str:
    return file.read_bytes().decode("utf-8-sig", "replace") if file.is_file() else ""


@functools.cache
def is_in_library(frame: Frame, source: str) -> bool:
    """A page bundle holds its dependencies. `source` is the frame's file by the source map."""
    if not frame.file.as_posix().endswith(source):
        return "node_modules/" in source
    before = "\n".join(read_text(frame.file).split("\n")[: frame.line])
    return "node_modules/" in "".join(PART.findall(before)[-1:])


@functools.cache
def is_minified(frame: Frame, source: str) -> bool:
    """Whether nothing tells whose code it is."""
    lines = read_text(frame.file).split("\n")[: frame.line]
    return frame.file.as_posix().endswith(source) and len(lines[-1]) > MINIFIED_LINE


def _units(code: str) -> int:
    return len(code.encode("utf-16-le")) // 2


def _lines(code: str) -> int:
    return sum(map(code.count, "\n\u2028\u2029"))
