"""The fixtures. They load in every pytest run, so each imports what it needs only when a test asks for it."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

import pytest
import pytest_asyncio

from harness.pytest_plugin.options import case_of, settings_of

if TYPE_CHECKING:
    from harness.drivers.host.builds import Build
    from harness.drivers.ui.page import DshPage
    from harness.plans.config.settings import Settings
    from harness.run.case import Case
    from harness.run.dsh import Dsh
    from harness.run.pool import Pool, Starter


@pytest.fixture(scope="session")
def dsh_settings(pytestconfig: pytest.Config) -> "Settings":
    """The run's options and dsh-e2e.yaml."""
    return settings_of(pytestconfig)


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def _dsh_pool(dsh_settings: "Settings") -> AsyncIterator["Pool"]:
    from harness.run.pool import Pool, Workbench
    from harness.run.round import read_round

    watched = read_round(dsh_settings.round_folder) if dsh_settings.round_folder else None
    workbench = Workbench(dsh_settings.headed, dsh_settings.pause, watched)
    pool = Pool(dsh_settings.hosts, dsh_settings.timeouts, repairs=dsh_settings.repairs, workbench=workbench)
    yield pool
    await pool.close()


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def dsh_build(request: pytest.FixtureRequest, _dsh_pool: "Pool") -> "Build":
    """The host build under test. With several `--dsh-host`, a test runs once for each."""
    return await _dsh_pool.build(getattr(request, "param", next(iter(_dsh_pool.hosts), None)))


@pytest.fixture
def dsh_case(request: pytest.FixtureRequest) -> "Case":
    """Takes this test's results, notes and table cells."""
    return case_of(request.node)


@pytest_asyncio.fixture(loop_scope="session")
async def dsh_start(
    _dsh_pool: "Pool", dsh_build: "Build", dsh_case: "Case", dsh_settings: "Settings"
) -> AsyncIterator["Starter"]:
    """`await dsh_start(Profile(...))` starts a host of the test's own."""
    from harness.run.pool import Starter

    starter = Starter(_dsh_pool, dsh_build, dsh_case, dsh_settings.subject, dsh_settings.under_test)
    yield starter
    await starter.close()


@pytest_asyncio.fixture(loop_scope="session")
async def dsh(dsh_start: "Starter", dsh_settings: "Settings") -> "Dsh":
    """A running host with the plugin and settings of dsh-e2e.yaml, shared between tests."""
    return await dsh_start(dsh_settings.subject, shared=True)


@pytest_asyncio.fixture(loop_scope="session")
async def dsh_bare(dsh_start: "Starter") -> "Dsh":
    """A running host with no plugin, shared between tests."""
    return await dsh_start(shared=True)


@pytest_asyncio.fixture(loop_scope="session")
async def dsh_page(dsh: "Dsh") -> "DshPage":
    """The web UI of `dsh`, loaded in Chromium."""
    return await dsh.page()
