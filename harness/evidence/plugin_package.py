"""A plugin as its users receive it."""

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
