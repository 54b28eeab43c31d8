"""Where the installed plugins' files lie in the scripts that the page loads.

The host joins many packages under one address, so a package's name in a stack frame proves nothing. Its line does.
"""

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
MADE_BY_HAND = re.compile(r"new\b|\w*Error\(")
LONG_ADDRESS = re.compile(r"https?://[^/\s]+/plugins/\?\?[^\s),]+,[^\s)]+?(?=:\d+:\d+|[\s);]|$)")
OWN_ADDRESS = re.compile(r"plugins/(?:\?\?)?((?:@[^/,]+/)?[^/,]+)/(client[\w.-]*\.js)[&?]rev=[^,]*")


class SourceLine(msgspec.Struct, frozen=True):
    file: str
    line: int
    code: str = ""


@dataclass(frozen=True)
class Frame:
    """A place in an installed file. It `is_top` if no other comes before it in its stack."""

    file: Path
    line: int
    column: int
    is_top: bool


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

    async def script(self, path: str) -> str:
        """Not fetched by the page, whose trace would take a second to record these megabytes again."""
        response = await self._instance.request("GET", path, headers={"accept-encoding": "identity"})
        if response.status_code != 200:
            raise Halt("page.boots", f"the host answered {response.status_code} for the page's bundles at {path[:200]}")
        return response.text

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
        if not (frame := first_frame(error.text)):
            return error
        at = await self.locate(frame)
        by_hand = frame.is_top and _makes_error(frame) and "not a constructor" not in error.headline
        return msgspec.structs.replace(error, place=f"{at.file}:{at.line}  {at.code}".strip(), by_hand=by_hand)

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
    is_top = translated.count("\n    at ", 0, found.start()) == 1
    return Frame(Path(url2pathname(urlsplit(found[1]).path)), int(found[2]), int(found[3]), is_top)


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


def _makes_error(frame: Frame) -> bool:
    """The engine points at the `new` of an error made by hand, and at the failing expression of one of its own."""
    lines = read_text(frame.file).split("\n")
    return any(MADE_BY_HAND.match(code, frame.column - 1) for code in lines[frame.line - 1 : frame.line])


def _units(code: str) -> int:
    return len(code.encode("utf-16-le")) // 2


def _lines(code: str) -> int:
    return sum(map(code.count, "\n\u2028\u2029"))
