"""What the packed plugin imports: in the host, in the page, and from its own commands."""

import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path

import yaml

from harness.drivers.packages.contents import client_sources
from harness.drivers.packages.javascript import imports_in
from harness.drivers.packages.manifest import PACKAGE_NAME
from harness.evidence.package import HOST_SCOPE, Import, Package, entry_points, inside, package_of, spellings

SCRIPT_SUFFIXES = (".js", ".mjs", ".cjs")


class ImportReader:
    """Each file is parsed once, and only if something that runs leads to it."""

    def __init__(self, package: Package, sources: dict[str, str]) -> None:
        self._package = package
        self._sources = sources
        self._parsed: dict[str, list[Import]] = {}

    def at_run_time(self) -> list[Import]:
        commands = [file for file, key in entry_points(self._package.manifest).items() if key.startswith("bin")]
        return self._reached_from(list(dict.fromkeys([*self._row_files(), *commands])))

    def from_host(self, modules: Path) -> list[Import]:
        """What Node links before the code runs. A `require` or an `import()` may be how it suits several hosts."""
        linked = [each for each in self._reached_from(list(dict.fromkeys(self._row_files()))) if each.kind == "static"]
        return self._not_installed(linked, modules)

    def from_page(self, modules: Path) -> list[Import]:
        file = self._package.client_file if self._package.client is not None else None
        # A row of its own may bring a package of the host into the page.
        added = set(map(package_of, self._row_modules()))
        required = [each for each in self._in(file or "") if each.kind == "require" and not each.optional]
        of_host = [each for each in required if each.specifier.startswith(HOST_SCOPE)]
        return self._not_installed([each for each in of_host if package_of(each.specifier) not in added], modules)

    def host_side(self) -> dict[str, str]:
        """The sources that its rows may come to run."""
        files = list(dict.fromkeys(self._row_files()))
        self._reached_from(files, also_optional=True)
        return {file: self._sources[file] for file in files if file in self._parsed}

    def page_side(self) -> dict[str, str]:
        """Its bundle, and the chunks that this loads on demand."""
        chunks = client_sources(self._package, self._sources) if self._package.client is not None else {}
        return {file: self._sources[file] for file in chunks if file.endswith(SCRIPT_SUFFIXES)}

    def host_modules_in(self, files: Iterable[str], modules: Path) -> set[str]:
        """Each of the host's that these files load in any way, also where they allow for its absence."""
        of_host = [each for file in files for each in self._in(file) if each.specifier.startswith(HOST_SCOPE)]
        added = set(map(package_of, self._row_modules()))
        return {
            each.specifier for each in self._not_installed(of_host, modules) if package_of(each.specifier) not in added
        }

    def _not_installed(self, imports: list[Import], modules: Path) -> list[Import]:
        """Those of packages that are not in `modules`, where the plugin and its dependencies are."""
        places = (modules, modules / self._package.name / "node_modules")
        return [
            each
            for each in imports
            if PACKAGE_NAME.fullmatch(name := package_of(each.specifier))
            and not any((place / name).exists() for place in places)
        ]

    def _reached_from(self, queue: list[str], *, also_optional: bool = False) -> list[Import]:
        """It adds the files that it reaches to the queue."""
        found = []
        for file in queue:
            found += (imports := self._in(file))
            for each in imports:
                if each.specifier.startswith(".") and (also_optional or not each.optional):
                    named = spellings(inside(each.specifier, posixpath.dirname(file)))
                    queue += [name for name in named if name in self._sources and name not in queue][:1]
        return found

    def _in(self, file: str) -> list[Import]:
        if file not in self._parsed and file.endswith(SCRIPT_SUFFIXES) and file in self._sources:
            self._parsed[file] = imports_in(file, self._sources[file])
        return self._parsed.get(file, [])

    def _row_files(self) -> Iterator[str]:
        package = self._package
        for patch in map(inside, package.patches):
            for module in _enabled_modules(self._sources.get(patch, "")):
                if module.startswith("."):
                    yield inside(module, posixpath.dirname(patch))
                elif module == package.name:
                    yield package.main_file or "index.js"
                elif package_of(module) == package.name:
                    subpath = f".{module.removeprefix(package.name)}"
                    yield package.exported(subpath) or inside(subpath)

    def _row_modules(self) -> list[str]:
        patches = (self._sources.get(inside(patch), "") for patch in self._package.patches)
        return [module for patch in patches for module in _enabled_modules(patch)]


def _enabled_modules(patch: str) -> Iterator[str]:
    """The host has the last word on a patch, so one that cannot be read here just names nothing."""
    try:
        queue = [yaml.load(patch, yaml.BaseLoader)]
    except (yaml.YAMLError, RecursionError):
        return
    seen = set()
    for node in queue:
        # An alias repeats a node, and may even hold itself.
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, list):
            queue += node
        elif isinstance(node, dict) and node.get("disabled", "false") == "false":
            yield from [node["name"]] if isinstance(node.get("name"), str) else []
            queue += node.values()
