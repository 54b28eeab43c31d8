"""dsh-e2e check"""

import argparse
from pathlib import Path

from harness.cli.shared import add_run_options, add_workbench_options, run_pytest
from harness.drivers.packages.pack import SOURCES, examine, locate
from harness.plans.config.settings import CONFIG_NAME, Settings, find_config
from harness.system.errors import UsageError
from harness.system.paths import SUITES

JOURNEY = SUITES / "plugin" / "test_journey.py"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "dsh-e2e check PLUGIN [options]"
    parser.add_argument(
        "plugin", nargs="?", metavar="PLUGIN", help="a folder, tarball or npm spec (default: the config's)"
    )
    parser.add_argument("--quick", action="store_true", help="only its life cycle: call nothing that `expect` omits")
    add_run_options(parser)
    add_workbench_options(parser)


def main(options: argparse.Namespace) -> int:
    path = None if options.plugin is None else locate(options.plugin)
    # A plugin's own config wins over that of the folder in which we run.
    config = Path(options.config) if options.config else find_config(*filter(None, [path]), Path())
    options.config = str(config) if config else None
    given = str(path) if path else options.plugin
    if not (plugin := given or Settings(config_path=config).config.plugin):
        raise UsageError(f"No plugin was named, here or as `plugin` in {CONFIG_NAME}. {SOURCES}")
    examine(plugin)
    return run_pytest(
        [str(JOURNEY)], options, ["-qq", f"--dsh-plugin={plugin}", *["--dsh-quick"] * options.quick, *options.rest]
    )
