"""Read the packed plugin: which files it names, and the source of its page bundle."""

import posixpath
import re
import tarfile
from collections.abc import Iterator
from pathlib import PurePosixPath

from harness.evidence.package import Package, Reference, inside

SOURCE_SUFFIXES = (".js", ".mjs", ".cjs", ".css", ".yml", ".yaml")
RELATIVE_PATH = re.compile(
    r"""\b(?:from|import|import\s*\(|require\s*\(|new URL\s*\()\s*["'`](\.\.?/[^"'`\n$]{1,200})["'`]"""
    r"""|\bnew URL\s*\(\s*["'](\w[^"':\n]{0,200})["']\s*,\s*import\.meta\.url"""
)
BESIDE_MODULE = re.compile(r"""\b(?:__dirname|import\.meta\.dirname)((?:\s*,\s*["'][^"'\n]{1,200}["']){1,8})""")
ROW_MODULE = re.compile(r"""\bname["']?:\s*["']?([@.\w][^\s"',}]{0,200})""")
COMMENT_LINE = re.compile(r"^[ \t]*(?://|/\*\*|\*[ /]|# ).*$", re.MULTILINE)


def read_sources(package: Package) -> dict[str, str]:
    """Its own code, styles and patches, without the lines that are only a comment."""
    sources = {}
    with tarfile.open(package.tarball) as archive:
        for member in archive:
            parts = PurePosixPath(member.name).parts[1:]
            wanted = member.isfile() and member.name.endswith(SOURCE_SUFFIXES) and "node_modules" not in parts
            if wanted and (content := archive.extractfile(member)):
                sources["/".join(parts)] = COMMENT_LINE.sub("", content.read().decode("utf-8", "replace"))
    return sources


def references(package: Package, sources: dict[str, str]) -> list[Reference]:
    """Follow relative paths from the manifest. What nothing names, such as a test, does not count."""
    queue = [(inside(patch), "dsh.bundle.patch", True) for patch in package.patches]
    if package.client is not None and package.client_file:
        queue.append((package.client_file, 'exports["./client"]', True))
    if package.main_file:
        queue.append((package.main_file, "package.json", False))
    packed = package.files | {str(folder) for file in package.files for folder in PurePosixPath(file).parents}
    found: dict[str, Reference] = {}
    for name, named_by, essential in queue:
        spellings = [name] if essential else [name, f"{name}.js", f"{name}.json"]
        file = next((each for each in spellings if each in packed or _in_folder(package, each)), name)
        if file not in found and not file.startswith(("..", "/", "node_modules")):
            found[file] = Reference(file, named_by, file in packed, _in_folder(package, file), essential)
            queue += [(other, file, False) for other in _named_in(package, file, sources.get(file, ""))]
    return list(found.values())


def client_sources(package: Package, sources: dict[str, str]) -> dict[str, str]:
    """The page bundle, and the chunks that it loads on demand."""
    if not package.client_file:
        return {}
    stem = posixpath.splitext(package.client_file)[0]
    return {name: text for name, text in sources.items() if name.startswith(f"{stem}.")}


def _named_in(package: Package, file: str, text: str) -> Iterator[str]:
    folder = posixpath.dirname(file)
    if file.endswith((".yml", ".yaml")):
        for module in ROW_MODULE.findall(text):
            if module.startswith(("./", "../")):
                yield inside(module, folder)
            elif module.startswith(f"{package.name}/"):
                yield from filter(None, [package.exported(f".{module.removeprefix(package.name)}")])
    elif file != package.client_file:
        yield from (inside(match[1] or match[2], folder) for match in RELATIVE_PATH.finditer(text))
        for arguments in BESIDE_MODULE.findall(text):
            yield inside("/".join(re.findall(r"""["']([^"']+)["']""", arguments)), folder)


def _in_folder(package: Package, file: str) -> bool:
    try:
        return package.folder is not None and (package.folder / file).exists()
    except (OSError, ValueError):
        return False
