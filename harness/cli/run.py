"""dsh-e2e run"""

import argparse
from pathlib import Path

from harness.cli.shared import add_run_options, add_workbench_options, run_pytest
from harness.system.errors import UsageError
from harness.system.paths import SUITES

NIGHTLY_ONLY = "hunt"


def suite_names() -> list[str]:
    return sorted(path.name for path in SUITES.iterdir() if path.is_dir() and path.name[0] not in "._")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "dsh-e2e run [SUITE or FILE ...] [options] [-- PYTEST ARGS]"
    parser.add_argument("targets", nargs="*", metavar="SUITE or FILE", help=f"suites: {', '.join(suite_names())}")
    add_run_options(parser)
    add_workbench_options(parser)
    parser.add_argument("--plugin", help="the plugin to test, in place of the config's: a folder, tarball or npm spec")
    parser.add_argument("--update-expected", action="store_true", help="record the presets' tool lists as expected")


def main(options: argparse.Namespace) -> int:
    targets = options.targets or [name for name in suite_names() if name != NIGHTLY_ONLY]
    extra = [f"--dsh-plugin={options.plugin}"] if options.plugin else []
    extra += ["--dsh-update-expected"] if options.update_expected else []
    return run_pytest([locate(target) for target in targets], options, extra + options.rest)


def locate(target: str) -> str:
    """A suite's name wins over a folder of that name, which `./name` reaches."""
    if target.lower() in suite_names():
        return str(SUITES / target.lower())
    file, separator, test = target.partition("::")
    for path in (Path(file), SUITES / file):
        if file and path.exists():
            return f"{path.absolute()}{separator}{test}"
    raise UsageError(f"{target!r} is neither a suite nor a file. The suites are: {', '.join(suite_names())}.")
