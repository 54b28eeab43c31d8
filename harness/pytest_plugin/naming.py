"""A test's name in reports, and the command that runs it again."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from harness.report.variants import untagged
from harness.system.paths import SUITES

# pytest's name for each option that changes a run, and the command line's.
FLAGS = {
    "dsh_config": "--config",
    "dsh_host": "--dsh",
    "dsh_engine": "--engine",
    "dsh_plugin": "--plugin",
    "dsh_no_repairs": "--no-repairs",
}


def test_name(item: pytest.Item) -> str:
    """Shipped tests are named from their suite, so that a checkout and a wheel report alike."""
    path, here = item.path.resolve(), item.config.invocation_params.dir.resolve()
    base = next((base for base in (SUITES, here) if path.is_relative_to(base)), None)
    _, separator, rest = item.nodeid.partition("::")
    return (path.relative_to(base) if base else path).as_posix() + separator + rest


def again(item: pytest.Item, scenario: Path | None = None) -> str:
    """A saved `scenario` names its own config and plugin."""
    # A test of the user's needs the user's pytest settings, unless the command line ran it.
    ours = scenario or item.path.resolve().is_relative_to(SUITES) or item.config.inipath == SUITES / "pytest.ini"
    target = shown(scenario).as_posix() if scenario else untagged(test_name(item))
    command = [*(["dsh-e2e", "run"] if ours else ["pytest"]), target]
    one_of_many = item.path == SUITES / "plugin" / "catalogue.py"
    if one_of_many:
        command = ["dsh-e2e", "check", item.callspec.params["source"]]  # type: ignore[attr-defined]
    own_host = item.callspec.params.get("dsh_build") if hasattr(item, "callspec") else None
    for option, flag in FLAGS.items():
        if (scenario or one_of_many) and option in ("dsh_config", "dsh_plugin"):
            continue
        given = own_host if own_host and option == "dsh_host" else item.config.getoption(option)
        for value in given if isinstance(given, list) else filter(None, [given]):
            name = flag if ours else "--" + option.replace("_", "-")
            command.append(name if value is True else f"{name}={value}")
    return subprocess.list2cmdline(command) if sys.platform == "win32" else shlex.join(command)


def shown(path: Path) -> Path:
    """A path as short as it can be from the working folder."""
    return Path(os.path.relpath(path)) if path.is_relative_to(Path.cwd()) else path
