"""Write the files that are missing, and say what to do next."""

import argparse
import os
from pathlib import Path

from harness.cli.init.scaffold import Scaffold, checked_source, own_source
from harness.system.errors import UsageError

NO_SOURCE = """
The workflow needs to know where to get dsh-e2e, which is not on PyPI. Set the repository variable DSH_E2E_SOURCE
(Settings > Secrets and variables > Actions > Variables) to one of:
  git+https://ADDRESS@COMMIT    a repository that holds dsh-e2e
  .github/FILE.whl              a wheel that you commit: python -m pip wheel --no-deps -w .github PATH/TO/dsh-e2e"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="the plugin's folder (default: this one)")
    parser.add_argument("--source", help="where the workflow gets dsh-e2e: a git address, or a wheel in the repository")


def main(options: argparse.Namespace) -> int:
    if not options.folder.is_dir():
        raise UsageError(f"{options.folder} is not a folder. Give the folder that holds the plugin's package.json.")
    scaffold = Scaffold(options.folder.resolve(), checked_source(options.source) if options.source else own_source())
    written = [path for path, text in scaffold.files().items() if _create(path, text)]
    if not scaffold.has_plugin:
        print(f"\n{scaffold.folder} has no package.json. Name your plugin under `plugin` in dsh-e2e.yaml.")
    if not scaffold.source and any(path.suffix == ".yml" for path in written):
        print(NO_SOURCE)
    print("\nNext, in the plugin's folder: run `dsh-e2e check .`")
    return 0


def _create(path: Path, text: str) -> bool:
    # A link to nowhere counts too.
    if os.path.lexists(path):
        print(f"kept   {path} (it exists already)")
        return False
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        file = path.open("x", encoding="utf-8", newline="\n")
        try:
            with file:
                file.write(text)
        except OSError:
            path.unlink()  # The next init would keep half a file.
            raise
    except OSError as error:
        raise UsageError(f"Cannot write {path}: {error.strerror}. Mend that, and run init again.") from None
    print(f"wrote  {path}")
    return True
