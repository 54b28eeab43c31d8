"""One test for each plugin of `dsh-e2e check A B`, so that workers, shards and hosts deal them out as any others.

Only that command loads this module.
"""

from collections.abc import Awaitable, Callable
from pathlib import Path

import pytest

from harness.drivers.host.builds import Build
from harness.plans.catalogue.alone import check_alone
from harness.plans.catalogue.job import Progress
from harness.plans.catalogue.listing import name_of
from harness.pytest_plugin.options import settings_of
from harness.run.case import Case

PROGRESS = pytest.StashKey[Progress]()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("dsh-e2e").addoption("--dsh-job", type=Path, help="the folder that lists the plugins")


def pytest_configure(config: pytest.Config) -> None:
    config.stash[PROGRESS] = Progress(config.getoption("dsh_job"))


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    metafunc.parametrize("source", metafunc.config.stash[PROGRESS].job.plugins, ids=name_of)


@pytest.hookimpl(tryfirst=True)
def pytest_sessionfinish(session: pytest.Session, exitstatus: int) -> None:
    """A run that came to its end is not gone on with."""
    is_worker = hasattr(session.config, "workerinput")
    if not is_worker and not session.shouldfail and exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        session.config.stash[PROGRESS].forget()


@pytest.fixture
def dsh_check(request: pytest.FixtureRequest, dsh_build: Build, dsh_case: Case) -> Callable[[str], Awaitable[None]]:
    config = request.config
    host = request.node.callspec.params.get("dsh_build") or next(iter(settings_of(config).hosts), None)
    # Asked again, the index might name another in the middle of the run.
    host = dsh_build.version if host and host.strip().lower() == "latest" else host
    run_folder = config.pluginmanager.getplugin("dsh-e2e-hooks").folder.path
    dsh_case.uses(dsh_build)
    return lambda source: check_alone(source, host, config.stash[PROGRESS], dsh_case, run_folder)
