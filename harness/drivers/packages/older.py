"""Find the old version that `--against` names."""

from pathlib import Path

from harness.drivers.packages import git
from harness.drivers.packages.pack import ARCHIVE_SUFFIXES, examine
from harness.evidence.package import Package
from harness.system import scratch
from harness.system.errors import UsageError
from harness.system.files import user_path


async def older_source(old: str, new: Package) -> str | None:
    """A source that can be packed, or None for a commit that does not have the plugin.

    A mistyped ref is a valid name on npm or GitHub, so only the plugin's own name is looked for in a registry.
    """
    path = user_path(old.removeprefix("file:"))
    is_plugin = path.is_file() or (path / "package.json").is_file()
    if not is_plugin and new.folder and (found := await git.commit_around(new.folder, old)):
        folder = scratch.new_folder("old")
        await git.check_out(found, folder)
        try:
            examine(folder / found.path)
        except UsageError:
            return None
        return str(folder / found.path)
    if path.exists():
        examine(path)
        return str(path.resolve())
    is_address = git.parse(old) or (old.startswith(("http://", "https://")) and old.endswith(ARCHIVE_SUFFIXES))
    if is_address or old == new.name or old.startswith(f"{new.name}@"):
        return old
    raise UsageError(f"--against {old}: {_not_found(new.folder)}. A version on npm is written as {new.name}@VERSION.")


def _not_found(folder: Path | None) -> str:
    if not folder:
        return "there is no such folder or file, and a git ref needs the plugin as a folder"
    return f"there is no such folder or file, and no such git ref in {folder}. A shallow clone must fetch it first"
