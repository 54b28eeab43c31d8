"""dsh-e2e probe"""

import argparse
import json

from harness.cli.shared import add_run_options, run_pytest
from harness.drivers.acp.recipe import OWN, known_engines
from harness.system.errors import UsageError
from harness.system.paths import SUITES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "dsh-e2e probe ENGINE [options]\n       dsh-e2e probe [options] -- COMMAND ..."
    parser.add_argument(
        "names", nargs="*", metavar="ENGINE", help=f"{', '.join(known_engines())}, or a recipe FILE.yaml"
    )
    parser.add_argument(
        "--own-account", action="store_true", help="run your own install, with your settings and your paid model"
    )
    add_run_options(parser)


def main(options: argparse.Namespace) -> int:
    engines = [*options.names, *options.engine]
    if engines and options.rest:
        raise UsageError("Give an engine or a command after `--`, not both.")
    if options.rest:
        engines = [json.dumps(options.rest, ensure_ascii=False)]
    if not engines:
        raise UsageError(f"Name an engine ({', '.join(known_engines())}), or give its command after `--`.")
    options.engine = [spec.removesuffix(OWN) + OWN for spec in engines] if options.own_account else engines
    return run_pytest([str(SUITES / "engines")], options)
