"""Read a package.json, from a folder or a tarball."""

import codecs
import contextlib
import json
import re
import tarfile
import zlib
from pathlib import Path, PurePosixPath
from typing import Any, Self

from harness.evidence.package import Manifest, Package
from harness.system.errors import UsageError

LARGEST_MANIFEST = 4 << 20
LARGEST_HEADER = 1 << 16
LARGEST_PACKAGE = 1 << 30
PACKAGE_NAME = re.compile(r"(@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*", re.ASCII)
# A header with absurd numbers ends in whatever Python makes of them.
DAMAGED = (tarfile.TarError, OSError, EOFError, zlib.error, ValueError, LookupError, OverflowError, RecursionError)
SOURCES = "Give the plugin's folder or git URL, a tarball from `npm pack`, or an npm spec such as name@1.2.0."


def read_manifest(folder: Path) -> Manifest:
    """That of any package, and an empty one where there is none."""
    file = folder / "package.json"
    try:
        with file.open("rb") as opened:
            return _parse(opened.read(LARGEST_MANIFEST + 1), str(file))
    except FileNotFoundError:
        return {}
    except OSError as error:
        raise UsageError(f"{file}: cannot read it: {error.strerror}.") from None


def read_any_manifest(folder: Path) -> Manifest:
    """One that cannot be read counts as empty."""
    with contextlib.suppress(UsageError):
        return read_manifest(folder)
    return {}


def write_manifest(folder: Path, manifest: Manifest) -> None:
    """A byte order mark stays, as the host refuses a package for it."""
    has_bom = (file := folder / "package.json").is_file() and file.read_bytes().startswith(codecs.BOM_UTF8)
    file.write_text(json.dumps(manifest, indent=2), encoding="utf-8-sig" if has_bom else "utf-8")


def read_plugin(folder: Path) -> Manifest:
    if not (file := folder / "package.json").is_file():
        raise UsageError(f"{folder}: no package.json here, and no plugin below. {SOURCES}")
    return _as_plugin(read_manifest(folder), str(file))


def is_plugin(manifest: Manifest) -> bool:
    patch: Any = manifest
    for key in ("dsh", "bundle", "patch"):
        patch = patch.get(key) if isinstance(patch, dict) else None
    return all(isinstance(file, str) for file in (patch if isinstance(patch, list) else [patch]))


def read_tarball(tarball: Path, shown: str = "") -> Package:
    shown = shown or str(tarball)
    try:
        files, manifest = _listing(tarball, shown)
    except DAMAGED as error:
        cause = str(error).partition("\n")[0].rstrip(":") or "a header is damaged"
        raise UsageError(f"{shown}: a broken tarball, or none that npm reads ({cause}). {SOURCES}") from None
    if manifest is None:
        raise UsageError(f"{shown}: the tarball has no package/package.json. Make it with `npm pack`.")
    parsed = _as_plugin(_parse(manifest, place := f"{shown}: package.json"), place)
    return Package(tarball, parsed, frozenset(files), manifest_has_bom=manifest.startswith(codecs.BOM_UTF8))


class _Header(tarfile.TarInfo):
    """tarfile believes any size: it would go round in circles, or read gigabytes for a name."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> Self:
        header = super().frombuf(buf, encoding, errors)
        if header.size < 0 or (header.size > LARGEST_HEADER and not header.isfile()):
            raise tarfile.ReadError("a header is damaged")
        return header


def _listing(tarball: Path, shown: str) -> tuple[set[str], bytes | None]:
    """The names of its files, and its manifest. Like npm, this reads a plain or a gzipped archive and no other."""
    files, manifest, size = set(), None, 0
    with tarball.open("rb") as file:
        is_gzip = file.peek().startswith(b"\x1f\x8b")
        with tarfile.open(fileobj=file, mode="r:gz" if is_gzip else "r:", tarinfo=_Header) as archive:
            for member in archive:
                if member.size < 0:
                    raise tarfile.ReadError("a header is damaged")
                if (size := size + member.size + tarfile.BLOCKSIZE) > LARGEST_PACKAGE:
                    raise UsageError(f"{shown}: unpacks to more than the limit of {LARGEST_PACKAGE >> 30} GB.")
                # npm drops the top folder, whatever its name.
                name = "/".join(PurePosixPath(member.name).parts[1:])
                if member.isfile():
                    files.add(name)
                    if name == "package.json" and (content := archive.extractfile(member)):
                        manifest = content.read(LARGEST_MANIFEST + 1)
            # tarfile takes a damaged or missing header for the end. After the true end come zeros, and the checksum.
            archive.fileobj.seek(archive.offset)
            rest = archive.fileobj.read(1 << 20)
    if rest.strip(b"\0") or not (rest or is_gzip):
        raise tarfile.ReadError("it is damaged or cut short")
    return files, manifest


def _parse(source: bytes, place: str) -> Manifest:
    if len(source) > LARGEST_MANIFEST:
        raise UsageError(f"{place}: larger than the limit of {LARGEST_MANIFEST >> 20} MB.")
    try:
        manifest = json.loads(source.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UsageError(f"{place}: not UTF-8 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        raise UsageError(f"{place}:{error.lineno}: not valid JSON: {error.msg}.") from None
    except (RecursionError, ValueError):
        raise UsageError(f"{place}: nested too deeply, or a number in it is too long.") from None
    if not isinstance(manifest, dict):
        raise UsageError(f"{place}: it must hold a JSON object.")
    return manifest


def _as_plugin(manifest: Manifest, place: str) -> Manifest:
    if not is_plugin(manifest):
        remedy = 'Add "dsh": {"bundle": {"patch": "./cordis.patch.yml"}}'
        raise UsageError(f"{place}: not a DSH bundle: dsh.bundle.patch names no file. {remedy}.")
    if not (isinstance(manifest.get("name"), str) and PACKAGE_NAME.fullmatch(manifest["name"])):
        raise UsageError(f'{place}: "name" must be an npm package name, such as "dsh-notes".')
    if not (isinstance(manifest.get("version"), str) and manifest["version"]):
        raise UsageError(f'{place}: npm packs nothing without a "version", such as "1.0.0".')
    return manifest
