"""A host lists its services, events and slots as data, for the model that writes plugins. No host has to run for it."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any

from tree_sitter import Node, Parser

from harness.drivers.api.files import Files
from harness.drivers.packages.syntax import LANGUAGE, field, text
from harness.evidence.api import SESSION, Api, Name
from harness.evidence.instruments import Half
from harness.evidence.package import HOST_SCOPE, exported_file

# The packages that hold the tables.
CATALOGUES: dict[Half, str] = {"host": "dsh-tool-cordis/lib/", "page": "dsh-cordis-client-runner/lib/"}
TABLE = re.compile(rb"const (SERVICE|EVENT|TYPE|CLIENT_SLOT)_API = \[")
MEMBER = re.compile(
    r"(?:@\w+(?:\(.*?\))? )*(?:(?:abstract|async|declare|readonly|static|get|set|public|override) )*\*? ?([\w$]+)"
)
RESULT = re.compile(r"\): (?:Promise<)?(?:readonly )?(Session|Agent)(\[\])?(?: \| undefined)?>?$")
FIRST_PARAMETER = re.compile(r"\((?:this: [^,]+, )?\w+: (Session|Agent)[,)]")
# The host's packages are bundled, so their exports stand in a few fixed forms at the start of a line.
EXPORT_LIST = re.compile(r"^export \{([^}]*)\}", re.MULTILINE)
EXPORT = re.compile(
    r"^export (?:async )?(?:function\*?|class|const|let|var) ([\w$]+)|^export (default)\b", re.MULTILINE
)
PAGE_EXPORT = re.compile(r"^\s*exports\.([\w$]+) = ", re.MULTILINE)
PAGE_REQUIRE = re.compile(rf'require\("({HOST_SCOPE}[^"]+)"\)')


def read_catalogue(files: Files) -> Api:
    names, gives = set(_exports(files)), dict[str, str]()
    for half, folder in CATALOGUES.items():
        tables = dict(_tables(files, folder))
        for service in tables.get("SERVICE", ()):
            names.add(Name(half, "service", service["key"]))
            for signature in (each["signature"] for each in service.get("methods", ())):
                if member := MEMBER.match(signature):
                    names.add(Name(half, "member", member[1], service["key"]))
                    if half == "host" and (result := RESULT.search(signature)):
                        gives[f"{service['key']}.{member[1]}"] = result[1] + (result[2] or "")
        for event in tables.get("EVENT", ()):
            names.add(Name(half, "event", event["name"]))
            if half == "host" and (first := FIRST_PARAMETER.search(event.get("signature", ""))):
                gives[event["name"]] = first[1]
        names.update(Name(half, "slot", slot["key"]) for slot in tables.get("CLIENT_SLOT", ()))
        names.update(_from_types(tables.get("TYPE", [])) if half == "host" else ())
    return Api(frozenset(names), gives=gives)


def shared_page_modules(files: Files) -> set[str]:
    """Those that the page's bundles take from the page itself. Only a running page tells what they export."""
    bundles = (read().decode() for path, read in files.items() if path.endswith("/lib/client.js"))
    return {module for bundle in bundles for module in PAGE_REQUIRE.findall(bundle) if not module.endswith("/client")}


def _tables(files: Files, folder: str) -> Iterator[tuple[str, Any]]:
    for source in (read() for path, read in files.items() if path.startswith(folder) and path.endswith(".js")):
        if starts := list(TABLE.finditer(source)):
            root = Parser(LANGUAGE).parse(source).root_node
            for start in starts:
                if array := root.named_descendant_for_byte_range(start.end() - 1, start.end()):
                    yield start[1].decode(), _value(array)


def _value(node: Node) -> Any:
    """Of a literal. A text keeps its escapes, which no name has."""
    if node.type == "array":
        return [_value(each) for each in node.named_children if each.type != "comment"]
    if node.type == "object":
        pairs = (each for each in node.named_children if each.type == "pair")
        return {text(field(each, "key")).strip("'\""): _value(field(each, "value")) for each in pairs}
    return text(node)[1:-1]


def _from_types(types: list[dict[str, str]]) -> Iterator[Name]:
    lines = {each["name"]: each["declaration"].replace("\\'", "").split("\\n") for each in types}

    def members(name: str) -> list[str]:
        own = (line[4:] for line in lines.get(name, ()) if re.match(r" {4}\w", line))
        return [found[1] for line in own if (found := MEMBER.match(line)) and not line.startswith("static ")]

    yield from [Name("host", "service", SESSION)] * bool(members(SESSION))
    yield from (Name("host", "member", name, SESSION) for name in members(SESSION))
    for line in lines.get("MessageSourceMap", ()):
        if kind := re.match(r" {4}([\w-]+):", line):
            yield Name("host", "source kind", kind[1])


def _exports(files: Files) -> Iterator[Name]:
    for folder in (path.partition("/")[0] for path in files if re.fullmatch(r"[^/]+/package\.json", path)):
        manifest = json.loads(files[f"{folder}/package.json"]())
        main = exported_file(manifest, ".") or posixpath.normpath(manifest.get("main", "index.js"))
        if read := files.get(f"{folder}/{main}"):
            source = read().decode()
            listed = (
                each.split()[-1] for found in EXPORT_LIST.findall(source) for each in found.split(",") if each.strip()
            )
            yield from _module("host", HOST_SCOPE + folder, [*listed, *map("".join, EXPORT.findall(source))])
        if "client" in manifest.get("dsh", {}) and (
            read := files.get(f"{folder}/{exported_file(manifest, './client')}")
        ):
            yield from _module("page", f"{HOST_SCOPE}{folder}/client", PAGE_EXPORT.findall(read().decode()))


def _module(half: Half, module: str, exports: list[str]) -> list[Name]:
    return [Name(half, "module", module), *(Name(half, "export", name, module) for name in exports)]
