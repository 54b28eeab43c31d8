"""Keep pytest's own banners and test names out of what `dsh-e2e check` and `--json` print. Only those load this."""

import io
import os
import sys

import pytest
from _pytest._io import TerminalWriter

QUIET = "dsh-e2e-quiet"


def pytest_configure(config: pytest.Config) -> None:
    if not hasattr(config, "workerinput"):
        config.pluginmanager.register(Quiet(config), QUIET)


class Quiet:
    """What pytest has written is shown only if the run gives no report."""

    def __init__(self, config: pytest.Config) -> None:
        self.is_terminal = os.isatty(2 if config.getoption("dsh_json") else 1)
        self.has_report = False
        self._config = config
        self._held = io.StringIO()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self) -> None:
        if terminal := self._config.pluginmanager.get_plugin("terminalreporter"):
            terminal._tw = TerminalWriter(self._held)

    def pytest_unconfigure(self) -> None:
        if not self.has_report:
            print(self._held.getvalue(), end="", file=sys.stderr if self._config.getoption("dsh_json") else sys.stdout)
