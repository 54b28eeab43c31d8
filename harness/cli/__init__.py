"""One module for each subcommand, with `add_arguments(parser)` and `main(options)`. `options.rest` follows `--`."""

from harness.cli.dispatch import main

__all__ = ["main"]
