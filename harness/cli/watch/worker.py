"""The process of one round. While the watcher waits for a save it loads our code and the host's, not the user's."""

import asyncio
import importlib
import json
import signal
import sys
from pathlib import Path

from harness.cli import main
from harness.run.warm import WarmDsh
from harness.system import reaper

SLOW_IMPORTS = (
    *("pytest", "playwright.async_api", "harness.drivers.host.client"),
    *("harness.drivers.llm.server", "harness.plans.scenario.loading", "harness.run.runner", "harness.report.folder"),
    *("harness.plans.check.plan", "harness.drivers.ui.older_page", "harness.cli.check"),
)


def _play_when_told(runner: asyncio.Runner, folder: Path) -> int:
    try:
        runner.run(WarmDsh.stand_by(folder))
        for name in SLOW_IMPORTS:
            importlib.import_module(name)
        arguments = sys.stdin.readline()
    except KeyboardInterrupt:
        return 0
    plugins = ["-pharness.pytest_plugin.warm"] if WarmDsh.waiting else []
    return main([*json.loads(arguments), *plugins]) if arguments else 0


if __name__ == "__main__":
    reaper.follow(int(sys.argv[1]))
    reaper.arm()
    # An orderly exit removes the waiting host's folder.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    runner = asyncio.Runner()
    code = _play_when_told(runner, Path(sys.argv[2]))
    # pytest has closed it if a test ran in it.
    if not runner.get_loop().is_closed():
        runner.close()
    sys.exit(code)
