"""Read the packed plugin: which files it names, and the source of its page bundle."""

import posixpath
import re
import tarfile
from collections.abc import Iterator
from pathlib import PurePosixPath

from harness.evidence.package import Package, Reference, entry_points, inside, spellings

SOURCE_SUFFIXES = (".js", ".mjs", ".cjs", ".css", ".yml", ".yaml")
RELATIVE_PATH = re.compile(
    r"""\b(?:from|import|import\s*\(|require\s*\(|new URL\s*\()\s*["'`](\.\.?/[^"'`\n$]{1,200})["'`]"""
    r"""|\bnew URL\s*\(\s*["'](\w[^"':\n]{0,200})["']\s*,\s*import\.meta\.url"""
)
BESIDE_MODULE = re.compile(r"""\b(?:__dirname|import\.meta\.dirname)((?:\s*,\s*["'][^"'\n]{1,200}["']){1,8})""")
ROW_MODULE = re.compile(r"""\bname["']?:\s*["']?([@.\w][^\s"',}]{0,200})""")
# Entries of "files" that a build makes. One for a README that is gone harms nobody.
BUILD_OUTPUT = re.compile(r"(\.?/)?((lib|dist|build|out)/?|[^*!]+\.[cm]?js)")
COMMENT_LINE = re.compile(r"^[ \t]*(?://|/\*\*|\*[ /]|# ).*$", re.MULTILINE)


def read_sources(package: Package) -> dict[str, str]:
    """Its own code, styles and patches."""
    sources = {}
    with tarfile.open(package.tarball) as archive:
        for member in archive:
            parts = PurePosixPath(member.name).parts[1:]
            wanted = member.isfile() and member.name.endswith(SOURCE_SUFFIXES) and "node_modules" not in parts
            if wanted and (content := archive.extractfile(member)):
                sources["/".join(parts)] = content.read().decode("utf-8", "replace")
    return sources


def references(package: Package, sources: dict[str, str]) -> list[Reference]:
    """Follow relative paths from the manifest. What nothing names, such as a test, does not count."""
    queue = [(inside(patch), "dsh.bundle.patch", True) for patch in package.patches]
    queue += [(file, key, True) for file, key in entry_points(package.manifest).items()]
    packed, left_out = _with_folders(package.files), _with_folders(package.left_out)
    listed = package.manifest.get("files")
    outputs = filter(BUILD_OUTPUT.fullmatch, map(str, listed if isinstance(listed, list) else []))
    queue += [(file, '"files"', True) for entry in outputs if (file := inside(entry.lstrip("/"))) not in packed]
    found: dict[str, Reference] = {}
    for name, named_by, promised in queue:
        is_exact = named_by.startswith(("dsh.", "exports"))
        file = next(
            (each for each in ([] if is_exact else spellings(name)) if each in packed or each in left_out), name
        )
        if file not in found and not file.startswith(("..", "/", "node_modules")):
            found[file] = Reference(file, named_by, file in packed, file in packed or file in left_out, promised)
            queue += [(other, file, False) for other in _named_in(package, file, sources.get(file, ""))]
    return list(found.values())


def client_sources(package: Package, sources: dict[str, str]) -> dict[str, str]:
    """The page bundle, and the chunks that it loads on demand."""
    if not package.client_file:
        return {}
    stem = posixpath.splitext(package.client_file)[0]
    return {name: COMMENT_LINE.sub("", text) for name, text in sources.items() if name.startswith(f"{stem}.")}


def _named_in(package: Package, file: str, text: str) -> Iterator[str]:
    folder, text = posixpath.dirname(file), COMMENT_LINE.sub("", text)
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


def _with_folders(files: frozenset[str]) -> frozenset[str]:
    return files | {str(folder) for file in files for folder in PurePosixPath(file).parents}
