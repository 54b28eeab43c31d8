"""Put plugin packages into a home's profile."""

import json
import shutil
from pathlib import Path

from harness.host.home import Home, write_files


def copy_in(home: Home, folder: Path) -> str:
    """Copy a package that has no dependencies, and give its name. Quick, but no proof that it can be installed."""
    name: str = json.loads((folder / "package.json").read_bytes())["name"]
    shutil.copytree(folder, home.profile / "node_modules" / name, dirs_exist_ok=True)
    manifest = json.loads((home.profile / "package.json").read_bytes())
    manifest.setdefault("dependencies", {})[name] = f"file:{folder.as_posix()}"
    manifest["dsh"]["profile"]["bundles"].append(name)
    write_files(home.profile, {"package.json": manifest})
    return name
