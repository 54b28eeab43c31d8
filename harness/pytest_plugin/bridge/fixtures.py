"""The `dsh_bridge` fixture, and the marker by which the bridge suite says what a test needs of the bridge."""

from collections.abc import AsyncIterator
from typing import TYPE_CHECKING

import pytest
import pytest_asyncio

from harness.pytest_plugin.options import settings_of

if TYPE_CHECKING:
    from harness.drivers.host.builds import Build
    from harness.plans.config.settings import Settings
    from harness.pytest_plugin.bridge.driver import Bridge
    from harness.run.case import Case
    from harness.run.pool import Starter

MARKER = "dsh_bridge_needs"


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        f"{MARKER}(*features, any_engine=False, config=None): a test of the bridge suite. It gets the tool probe, "
        "further engines, `config` in the bridge's row, and the scripted engine unless it works with any",
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    engines = list(dict.fromkeys(metafunc.config.getoption("dsh_engine")))
    mark = metafunc.definition.get_closest_marker(MARKER)
    if engines and "dsh_bridge" in metafunc.fixturenames and (not mark or mark.kwargs.get("any_engine")):
        metafunc.parametrize("_dsh_bridge_engine", engines, indirect=True, scope="module")


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """Leave out the tests of what the config says that the bridge does not have."""
    if not (marked := {item: mark for item in items if (mark := item.get_closest_marker(MARKER))}):
        return
    from harness.system.errors import UsageError

    try:
        settings = settings_of(config)
        keys = settings.config.bridge if settings.config_path else None
    except UsageError:
        return  # The first test reports it.
    if keys and (left_out := [item for item, mark in marked.items() if set(mark.args).intersection(keys.without)]):
        items[:] = [item for item in items if item not in left_out]
        config.hook.pytest_deselected(items=left_out)


@pytest.fixture(scope="module")
def _dsh_bridge_engine(request: pytest.FixtureRequest) -> str:
    return getattr(request, "param", "scripted")


@pytest_asyncio.fixture(loop_scope="session")
async def dsh_bridge(
    request: pytest.FixtureRequest,
    dsh_start: "Starter",
    dsh_settings: "Settings",
    dsh_build: "Build",
    dsh_case: "Case",
    _dsh_bridge_engine: str,
) -> AsyncIterator["Bridge"]:
    """A shared host with the bridge of dsh-e2e.yaml, or else the reference bridge, for each chosen engine."""
    from harness.plans.bridge.subject import subject_of
    from harness.pytest_plugin.bridge.driver import Bridge
    from harness.system.errors import Unavailable

    subject = subject_of(dsh_settings).on(_dsh_bridge_engine)
    if subject.is_reference and not dsh_build.registers_presets:
        dsh_case.uses(dsh_build)
        remedy = "name a bridge of your own in `bridge.preset`, or leave out the routing and bridge suites on this host"
        raise Unavailable("routing.engine", f"the reference bridge does not run on dsh {dsh_build.name}", remedy)
    if subject.is_reference and not dsh_settings.subject.bare:
        dsh_case.note(
            "routing and bridge tested the reference bridge, not your plugin: the config has no bridge.preset"
        )
    if mark := request.node.get_closest_marker(MARKER):
        if subject.keys.without:
            dsh_case.note(f"not checked, as bridge.without lists them: {', '.join(subject.keys.without)}")
        subject = subject.equipped()
        subject.require(mark.args)
        subject = subject.configured(**changes) if (changes := mark.kwargs.get("config")) else subject
    dsh = await dsh_start(subject.profile, shared=True)
    if dsh.engine.recipe.version and not dsh.engine.choice.own:
        dsh_case.ran(dsh.engine.name, dsh.engine.recipe.version)
    bridge = Bridge(dsh, subject)
    with bridge.cleanup:
        yield bridge
