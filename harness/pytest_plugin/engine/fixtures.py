"""The `dsh_engine` fixture. It loads in every pytest run, so it imports what it needs only when a test asks for it."""

from collections.abc import AsyncIterator
from pathlib import PurePath
from typing import TYPE_CHECKING, NamedTuple

import pytest
import pytest_asyncio

if TYPE_CHECKING:
    from harness.pytest_plugin.engine.driver import SharedEngine
    from harness.run.case import Case
    from harness.run.pool import Pool

DEFAULT_ENGINES = ("scripted", "dsh")


class Target(NamedTuple):
    spec: str
    host: str | None
    label: str


def targets(config: pytest.Config) -> list[Target]:
    """Each chosen engine once, but the host's own once for each host."""
    hosts: list[str | None] = list(dict.fromkeys(config.getoption("dsh_host"))) or [None]
    found = []
    for spec in dict.fromkeys(map(str.strip, config.getoption("dsh_engine") or DEFAULT_ENGINES)):
        if spec.lower() == "dsh" and len(hosts) > 1:
            found += [Target(spec, host, f"dsh-{host}") for host in hosts]
        else:
            found.append(Target(spec, hosts[0], "command" if spec.startswith("[") else PurePath(spec).name))
    return found


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "_dsh_shared_engine" in metafunc.fixturenames:
        chosen = targets(metafunc.config)
        labels = [target.label for target in chosen]
        metafunc.parametrize("_dsh_shared_engine", chosen, ids=labels, indirect=True, scope="session")


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def _dsh_shared_engine(request: pytest.FixtureRequest, _dsh_pool: "Pool") -> AsyncIterator["SharedEngine"]:
    from harness.drivers.acp.recipe import choose
    from harness.drivers.rig import Rig
    from harness.pytest_plugin.engine.driver import SharedEngine

    target: Target = request.param
    choice = choose(target.spec)
    build = await _dsh_pool.build(target.host if choice.runs_dsh else None)
    bench = SharedEngine(Rig(build, timeouts=_dsh_pool.timeouts), choice, target.label)
    yield bench
    await bench.close()


@pytest_asyncio.fixture(loop_scope="session")
async def dsh_engine(
    request: pytest.FixtureRequest, _dsh_shared_engine: "SharedEngine", dsh_case: "Case"
) -> "SharedEngine":
    """A running ACP engine with no host. A test runs once for each `--dsh-engine`, by default `scripted` and `dsh`."""

    def finish() -> None:
        _dsh_shared_engine.finish()
        is_all_there_is = all("dsh_engine" in getattr(item, "fixturenames", ()) for item in request.session.items)
        if _dsh_shared_engine.broken and is_all_there_is and len(targets(request.config)) == 1:
            request.session.shouldfail = "the engine cannot run"

    # Unlike the code after a yield, this also runs when the engine does not start.
    request.addfinalizer(finish)  # noqa: PT021
    await _dsh_shared_engine.begin(dsh_case)
    return _dsh_shared_engine
