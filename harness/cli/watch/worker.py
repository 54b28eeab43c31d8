"""The process of one round. While the watcher waits for a save it loads our own code, and nothing of the user's."""

import importlib
import json
import sys

from harness.cli import main
from harness.system import reaper

SLOW_IMPORTS = (
    *("pytest", "playwright.async_api", "harness.drivers.host.client"),
    *("harness.drivers.llm.server", "harness.plans.scenario.loading", "harness.run.runner", "harness.report.folder"),
)

if __name__ == "__main__":
    reaper.follow(int(sys.argv[1]))
    reaper.arm()
    try:
        for name in SLOW_IMPORTS:
            importlib.import_module(name)
        arguments = sys.stdin.readline()
    except KeyboardInterrupt:
        arguments = ""
    sys.exit(main(json.loads(arguments)) if arguments else 0)
