"""Every check id in the source has a test that sees it fail. The `red` fixture holds each such test to its word."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
FAMILIES = (
    "install|boot|page|tools|turn|routing|bridge|resume|mcp|engine"
    "|export|log|uninstall|isolation|host|scenario|exercise|command|settings|hooks|growth|reload|upgrade|profile|changes"
)
# The calls that give a result its id.
NAMING = {"check", "Halt", "Unavailable", "named", "guard", "__init__", "Entry", "Result"}
LIST_RED = """
import pytest
class Lister:
    def pytest_collection_finish(self, session):
        print("RED", *session.config.checks_turned_red)
raise SystemExit(pytest.main(["tests", "--collect-only", "-qqq"], [Lister()]))
"""


def ids_in(path):
    tree = ast.parse(path.read_bytes())
    constants = {
        node.targets[0].id: node.value
        for node in tree.body
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name)
    }
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        names_it = getattr(call.func, "id", getattr(call.func, "attr", "")) in NAMING
        keywords = [each.value for each in call.keywords if each.arg == "check" or (names_it and each.arg == "id")]
        for argument in (call.args if names_it else []) + keywords:
            value = getattr(constants.get(getattr(argument, "id", None), argument), "value", None)
            if isinstance(value, str) and re.fullmatch(r"[a-z]+\.[a-z_]+", value):
                yield value


@pytest.fixture(scope="module")
def check_ids():
    return {name for folder in ("harness", "suites") for path in (ROOT / folder).rglob("*.py") for name in ids_in(path)}


def test_each_id_is_of_a_known_family(check_ids):
    assert "tools.offered" in check_ids
    assert [name for name in check_ids if not re.match(rf"({FAMILIES})\.", name)] == []


def test_each_id_is_turned_red(check_ids):
    listing = subprocess.run(
        [sys.executable, "-c", LIST_RED], cwd=ROOT, capture_output=True, encoding="utf-8", check=False
    )
    assert listing.returncode == 0, listing.stdout
    turned_red = re.findall(r"^RED (.*)", listing.stdout, re.MULTILINE)[0].split()
    assert sorted(check_ids.difference(turned_red)) == []
