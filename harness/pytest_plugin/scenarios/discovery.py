"""Collect scenario files. This loads in every pytest run, so it imports the rest only once it has found one."""

import difflib
import re
from pathlib import Path

import pytest

from harness.system.paths import SUITES

# As much as a scenario may have.
HEAD_BYTES = 4 << 20
ENDINGS = (".yaml", ".yml", ".yaml.txt", ".yml.txt")
# Patterns for a file's ASCII alone, in which a full-width colon is gone.
FIRST_INDENT = re.compile(r"^( *)(?!#|---|%)\S", re.MULTILINE)
KEY_WITH_VERSION = r"""["']?([\w. -]{8,16}?)["']?[ \t]*[:=]?[ \t]*["']?v?\d"""
FIRST_STEP = r"steps *:?[^\w\n]*(#.*)?(\s+#.*)*\s*[-\[][ {]*(new|page|prompt|expect|restart|rpc|route)\b"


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
    # Under plain pytest, a file that is not clearly ours may be another plugin's.
    only_ours = session.config.inipath == SUITES / "pytest.ini"
    is_yaml = path.name.lower().endswith(ENDINGS)
    if session.isinitpath(path):
        return is_yaml or (only_ours and path.suffix != ".py")
    may_be = is_yaml or (only_ours and path.suffix.lower() == ".json")
    return may_be and not _is_evidence(path) and _looks_like_one(path, only_ours=only_ours)


def _is_evidence(path: Path) -> bool:
    """A run saves RUN/TEST/CHECK/scenario.yaml. That becomes a test only when someone names or copies it."""
    return path.name == "scenario.yaml" and (path.parent.parent.parent / "report.json").is_file()


def _looks_like_one(path: Path, *, only_ours: bool) -> bool:
    """A slip in the first key must give a message, not hide the file."""
    try:
        with path.open("rb") as file:
            head = file.read(HEAD_BYTES)
    except OSError:
        return only_ours
    # Without its zero bytes and byte order mark, the ASCII of a UTF-16 file reads the same.
    text = head.replace(b"\0", b"").replace(b"\r", b"\n").decode("ascii", "ignore")
    if not (first := FIRST_INDENT.search(text)):
        return False
    if text[first.end() - 1] == "{":
        return bool(re.search(r"""(?i)\A\s*\{\s*["']?dsh.?scenario|[{,]\s*"dsh.?scenario"\s*:\s*"?\d""", text))
    top = f"(?im)^(?:{first[1]})?(?! )"
    keys = set(re.findall(top + KEY_WITH_VERSION, text))
    return bool(
        re.search(rf"""{top}["']?dsh.?scenario\b["']?[ \t]*(:|$)""", text)
        or difflib.get_close_matches("dsh-scenario", [key.lower() for key in keys], cutoff=0.85)
        or (only_ours and re.search(top + FIRST_STEP, text))
    )
