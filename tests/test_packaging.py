"""What an install brings with it, and what it does to the other projects of its environment."""

import ast
import re
import sys
import tomllib
from importlib import metadata
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
SHIPPED = ["dsh_e2e_pytest.py", "harness/**/*.py", "suites/**/*.py", "fixtures/**/*.py", "examples/**/*.py"]
FOR_DEVELOPERS = ["tests/**/*.py", "scripts/*.py", "benchmarks/*.py"]
THEIR_TEST = "from harness{} import OWNER\n\ndef test_it(): assert OWNER == 'they'\n"


def imported(patterns):
    """Each package from outside, with a file that imports it."""
    files = [file for pattern in patterns for file in ROOT.glob(pattern)]
    own = {
        "harness",
        "tests",
        "benchmarks",
        *(file.stem for file in files if not file.is_relative_to(ROOT / "harness")),
    }
    for file in files:
        for node in ast.walk(ast.parse(file.read_bytes())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            for top in {name.partition(".")[0] for name in names} - own - sys.stdlib_module_names:
                yield top, file.relative_to(ROOT).as_posix()


def names_of(requirements):
    return {canonicalize_name(Requirement(each).name) for each in requirements}


@pytest.mark.parametrize(
    ("patterns", "requirements"),
    [
        (SHIPPED, PROJECT["dependencies"]),
        (FOR_DEVELOPERS, PROJECT["dependencies"] + PROJECT["optional-dependencies"]["dev"]),
    ],
    ids=["shipped", "for developers"],
)
def test_every_package_that_is_imported_is_declared_and_pinned(patterns, requirements):
    providers, declared = metadata.packages_distributions(), names_of(requirements)
    imports = dict(imported(patterns))
    assert "pytest" in imports
    assert {top: file for top, file in imports.items() if not names_of(providers.get(top, [])) & declared} == {}
    pinned = re.findall(r"^[\w.-]+(?===)", (ROOT / "constraints.txt").read_text(encoding="utf-8"), re.MULTILINE)
    assert declared - names_of(pinned) <= {"pip"}


@pytest.mark.parametrize(
    ("module", "test", "part", "options"),
    [
        ("harness.py", "test_it.py", "", ["-n1"]),
        ("tests/harness/__init__.py", "tests/test_it.py", "", []),
        ("tests/harness/helpers.py", "tests/test_it.py", ".helpers", []),
        ("harness/plugin.py", "test_it.py", ".plugin", ["-p", "harness.plugin"]),
    ],
    ids=["a module", "a package among the tests", "a bare folder", "a plugin with the name of ours"],
)
def test_a_project_with_a_harness_of_its_own_keeps_it(pytester, module, test, part, options):
    files = {module: "OWNER = 'they'", test: THEIR_TEST.format(part), "ci.yml": "steps: [build]"}
    files |= {"harness/__init__.py": ""} if part == ".plugin" else {}
    for name, text in files.items():
        (pytester.path / name).parent.mkdir(parents=True, exist_ok=True)
        (pytester.path / name).write_text(text, encoding="utf-8")
    pytester.runpytest_subprocess(*options).assert_outcomes(passed=1)


def test_elsewhere_harness_is_ours_and_the_plugin_shares_its_modules(pytester):
    pytester.makepyfile("""
        from harness import Profile, checks
        from harness.pytest_plugin.options import case_of

        def test_it(dsh_case, request):
            assert case_of(request.node) is dsh_case
    """)
    pytester.runpytest_subprocess().assert_outcomes(passed=1)
