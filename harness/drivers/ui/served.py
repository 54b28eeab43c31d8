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
        self._explained: dict[str, tuple[str, bool]] = {}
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
        if not (frame := FILE_FRAME.search(error.text)):
            return error
        if error.text not in self._explained:
            file, line, column = Path(url2pathname(urlsplit(frame[1]).path)), int(frame[2]), int(frame[3])
            is_top = error.text.count("\n    at ", 0, frame.start()) == 1
            by_hand = is_top and _makes_error(file, line, column) and "not a constructor" not in error.headline
            self._explained[error.text] = await self._locate(file, line, column), by_hand
        place, by_hand = self._explained[error.text]
        return msgspec.structs.replace(error, place=place, by_hand=by_hand)

    async def _locate(self, file: Path, line: int, column: int) -> str:
        found = None
        if self._instance.observed and self._instance.running:
            frame = {"file": str(file), "line": str(line), "column": str(column)}
            found = await observer.ask(self._instance, "locate", SourceLine, **frame)
        if not found:
            return f"{file.name}:{line}"
        # A map that was written in a deeper folder than it is shipped in leads out of the package.
        return f"{found.file.replace('../', '')}:{found.line}  {found.code}".strip()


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
    text = _read(file)
    # The host leaves out the comment that names a source map.
    code = text.rpartition("//# source")[0].rstrip() if "//# source" in text else text
    if (start := script.find(code)) < 0:
        return None
    before = script[:start]
    return Span(package, file, _lines(before), _lines(code) + 1, _units(before), _units(code))


def _read(file: Path) -> str:
    return file.read_bytes().decode("utf-8-sig", "replace") if file.is_file() else ""


def _makes_error(file: Path, line: int, column: int) -> bool:
    """The engine points at the `new` of an error made by hand, and at the failing expression of one of its own."""
    return any(MADE_BY_HAND.match(code, column - 1) for code in _read(file).split("\n")[line - 1 : line])


def _units(code: str) -> int:
    return len(code.encode("utf-16-le")) // 2


def _lines(code: str) -> int:
    return sum(map(code.count, "\n\u2028\u2029"))
