"""Write the files that are missing, and say what to do next."""

import argparse
import asyncio
import os
from pathlib import Path

from harness.cli.init.scaffold import Scaffold, checked_source, own_source
from harness.plans.check.discovery import Discovery, discover
from harness.plans.config.settings import CONFIG_NAME, holds_plugin
from harness.report.terminal import describe
from harness.system.errors import UsageError
from harness.system.redaction import redact

NO_SOURCE = """
The workflows need to know where to get dsh-e2e, which is not on PyPI. Do one of these:
  Commit a wheel, which they find by themselves: python -m pip wheel --no-deps -w .github PATH/TO/dsh-e2e
  Write git+https://ADDRESS@COMMIT as DSH_E2E_SOURCE at the top of each workflow.
  Set the repository variable DSH_E2E_SOURCE to that address. Pull requests from forks do not get it, and fail."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", type=Path, default=Path(), help="the plugin's folder (default: this one)")
    parser.add_argument("--source", help="where the workflow gets dsh-e2e: a git address, or a wheel in the repository")


def main(options: argparse.Namespace) -> int:
    if not options.folder.is_dir():
        raise UsageError(f"{options.folder} is not a folder. Give the folder that holds the plugin's package.json.")
    scaffold = Scaffold(options.folder.resolve(), checked_source(options.source) if options.source else own_source())
    scaffold.files(Discovery())  # Refuses bad input before the host starts.
    written = [path for path, text in scaffold.files(_discover(scaffold.folder)).items() if _create(path, text)]
    if not scaffold.has_plugin:
        print(f"\n{scaffold.folder} has no package.json. Name your plugin under `plugin` in dsh-e2e.yaml.")
    if not scaffold.source and any(path.suffix == ".yml" for path in written):
        print(NO_SOURCE)
    print("\nNext, in the plugin's folder: run `dsh-e2e check .` and `dsh-e2e run scenarios`")
    return 0


def _discover(folder: Path) -> Discovery:
    if os.path.lexists(folder / CONFIG_NAME) or not holds_plugin(folder):
        return Discovery()
    found = asyncio.run(discover(str(folder)))
    if found.problem is not None:
        print(f"The config pins only what was found before this:\n{redact(describe(found.problem))}\n")
    if found.is_bridge:
        print(
            f"This looks like a bridge. To test its routing, check the last lines of {CONFIG_NAME} and uncomment them."
        )
    return found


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
