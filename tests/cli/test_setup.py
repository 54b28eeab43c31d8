"""dsh-e2e installs on a system that the host has no wheel for, and says what to do there."""

import tomllib

import pytest
from packaging.requirements import Requirement

from harness.cli import main
from harness.drivers.host import builds, releases
from harness.system.paths import FIXTURES


@pytest.mark.parametrize(
    ("system", "machine", "release", "has_wheel"),
    [
        ("linux", "x86_64", "6.1.0-18-generic", True),
        ("linux", "aarch64", "6.1.0-18-generic", True),
        ("linux", "riscv64", "6.1.0-18-generic", False),
        ("win32", "AMD64", "11", True),
        ("win32", "ARM64", "11", False),
        ("darwin", "arm64", "23.0.0", True),
        ("darwin", "x86_64", "22.6.0", False),
    ],
)
def test_the_host_is_a_dependency_only_where_it_has_a_wheel(system, machine, release, has_wheel):
    project = tomllib.loads((FIXTURES.parent / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    hosts = [each for each in map(Requirement, project["dependencies"]) if each.name == releases.DISTRIBUTION]
    environment = {"sys_platform": system, "platform_machine": machine, "platform_release": release}

    assert {str(each.specifier) for each in hosts} == {f"=={releases.pinned_version()}"}
    assert any(each.marker.evaluate(environment) for each in hosts) == has_wheel


def test_without_a_wheel_setup_names_the_other_ways_to_a_host(monkeypatch, tmp_path, capsys):
    for module in (builds, releases):
        monkeypatch.setattr(module, "installed_version", lambda: None)
    for name, value in {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "", "PATH": "", "DSH_E2E_CACHE": tmp_path}.items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.setenv("DSH_E2E_CHROMIUM", "none")
    monkeypatch.setattr("harness.system.progress.sink", lambda _: None)

    assert main(["setup"]) == 3

    host = capsys.readouterr().out.split("MISSING")[1]
    assert f"could not install dsh {releases.pinned_version()}" in host
    assert "--dsh npm:latest" in host
