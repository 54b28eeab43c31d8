"""A plugin as its users receive it."""

import posixpath
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Package:
    """`files` are those in the tarball. `folder` is the author's, if the tarball was packed from one."""

    tarball: Path
    manifest: dict[str, Any]
    files: frozenset[str]
    folder: Path | None = None
    manifest_has_bom: bool = False

    @property
    def name(self) -> str:
        return str(self.manifest["name"])

    @property
    def version(self) -> str:
        return str(self.manifest["version"])

    @property
    def patches(self) -> list[str]:
        declared = self.manifest["dsh"]["bundle"]["patch"]
        return [declared] if isinstance(declared, str) else list(declared)

    @property
    def client(self) -> Any:
        """Its declaration of a bundle for the page, or None."""
        return self.manifest["dsh"].get("client")

    @property
    def client_file(self) -> str | None:
        return self.exported("./client")

    @property
    def main_file(self) -> str | None:
        main = self.manifest.get("main")
        return self.exported(".") if "exports" in self.manifest else inside(main) if isinstance(main, str) else None

    def exported(self, subpath: str) -> str | None:
        """The file that an import of this subpath gets."""
        target = self.manifest.get("exports")
        has_subpaths = isinstance(target, dict) and any(key.startswith(".") for key in target)
        target = (target if isinstance(target, dict) and has_subpaths else {".": target}).get(subpath)
        while isinstance(target, dict):
            target = next((target[key] for key in target if key in ("node", "import", "default")), None)
        return inside(target) if isinstance(target, str) else None


@dataclass(frozen=True)
class Reference:
    """A file that the package names. `essential`: the host reads it whatever the rows are."""

    file: str
    named_by: str
    packed: bool
    in_folder: bool
    essential: bool = False


def inside(path: str, folder: str = "") -> str:
    """A path as the tarball lists it."""
    return posixpath.normpath(posixpath.join(folder, path.replace("\\", "/")))
