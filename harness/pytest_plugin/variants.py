"""Run each test on every host that was named, and as often as asked."""

import argparse
import itertools
from typing import TYPE_CHECKING

import pytest
import pytest_asyncio

if TYPE_CHECKING:
    from harness.drivers.host.builds import Build
    from harness.run.pool import Pool


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("dsh-e2e").addoption
    add("--dsh-repeat", metavar="N", type=_count, default=1, help="run each test N times, to tell flaky from broken")


def _count(text: str) -> int:
    if not text.strip().isdecimal() or not 1 <= int(text) <= 1000:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number from 1 to 1000")
    return int(text)


def _hosts(config: pytest.Config) -> list[str]:
    return list(dict.fromkeys(config.getoption("dsh_host")))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    hosts, repeats = _hosts(metafunc.config), metafunc.config.getoption("dsh_repeat")
    if len(hosts) > 1 and "dsh_upgrade" in metafunc.fixturenames:
        from harness.report.variants import spelled

        pairs = list(itertools.combinations(hosts, 2))
        metafunc.parametrize("dsh_upgrade", pairs, indirect=True, ids=["+".join(map(spelled, pair)) for pair in pairs])
    elif len(hosts) > 1 and "dsh_build" in metafunc.fixturenames:
        from harness.report.variants import host_tag

        metafunc.parametrize("dsh_build", hosts, indirect=True, scope="session", ids=host_tag)
    if repeats > 1 and "dsh_case" in metafunc.fixturenames:
        from harness.report.variants import repeat_tag

        metafunc.fixturenames.append("_dsh_repeat")
        metafunc.parametrize("_dsh_repeat", range(1, repeats + 1), indirect=True, scope="session", ids=repeat_tag)


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """With one host there is no upgrade, so its tests are not part of the run."""
    if len(_hosts(config)) < 2 and (upgrades := [item for item in items if _is_upgrade(item)]):
        config.hook.pytest_deselected(items=upgrades)
        items[:] = [item for item in items if not _is_upgrade(item)]


def _is_upgrade(item: pytest.Item) -> bool:
    return "dsh_upgrade" in getattr(item, "fixturenames", ())


@pytest.fixture(scope="session")
def _dsh_repeat() -> None:
    """With the session's scope, pytest runs all tests once before it runs any again."""


@pytest_asyncio.fixture(loop_scope="session")
async def dsh_upgrade(request: pytest.FixtureRequest, _dsh_pool: "Pool") -> "list[Build]":
    """Two of the hosts that were named, the older first. A test runs once for each such pair."""
    from packaging.version import Version

    return sorted([await _dsh_pool.build(spec) for spec in request.param], key=lambda build: Version(build.version))
