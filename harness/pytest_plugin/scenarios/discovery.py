"""Collect scenario files. This loads in every pytest run, so it imports the rest only once it has found one."""

import re
from pathlib import Path

import pytest

# Enough for the comments above the first key, without reading a repository's large data files.
HEAD_BYTES = 64 << 10
MARKER = re.compile(r"""(^|\A\s*\{\s*)["']?dsh-scenario["']?[ \t]*:""", re.MULTILINE | re.IGNORECASE)


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("dsh-e2e").addoption
    add("--dsh-hunt-plans", metavar="N", type=int, default=20, help="how many sequences the hunt suite plays")
    add("--dsh-hunt-seed", metavar="N", type=int, help="the hunt suite's seed (default: a new one)")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not is_scenario(file_path, parent.session):
        return None
    from harness.pytest_plugin.scenarios.items import ScenarioCollector

    return ScenarioCollector.from_parent(parent, path=file_path)


def is_scenario(path: Path, session: pytest.Session) -> bool:
    """Other YAML files are left alone, unless the command line names them."""
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    if session.isinitpath(path):
        from harness.system.paths import SUITES

        # Under plain pytest, a named file of another kind may be another plugin's.
        return is_yaml or (path.suffix != ".py" and session.config.inipath == SUITES / "pytest.ini")
    return is_yaml and _has_marker(path) and not _is_evidence(path)


def _is_evidence(path: Path) -> bool:
    """A run saves RUN/TEST/CHECK/scenario.yaml. That becomes a test only when someone names or copies it."""
    return path.name == "scenario.yaml" and (path.parent.parent.parent / "report.json").is_file()


def _has_marker(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return False
    # Without its zero bytes and byte order mark, the ASCII of a UTF-16 file reads the same.
    return bool(MARKER.search(head.replace(b"\0", b"").decode("ascii", "ignore")))
