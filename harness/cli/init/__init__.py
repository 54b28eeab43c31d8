"""dsh-e2e init"""

from harness.cli.init.command import add_arguments, main

__all__ = ["add_arguments", "main"]
