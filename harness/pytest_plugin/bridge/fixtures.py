"""The `dsh_bridge` fixture, and the marker by which the bridge suite says what a test needs of the bridge."""

from collections.abc import AsyncIterator, Awaitable, Callable
from typing import TYPE_CHECKING

import pytest
import pytest_asyncio

from harness.pytest_plugin.options import settings_of

if TYPE_CHECKING:
    from harness.drivers.host.builds import Build
    from harness.plans.bridge.subject import Subject
    from harness.plans.config.settings import Settings
    from harness.pytest_plugin.bridge.driver import Bridge
    from harness.run.case import Case
    from harness.run.plan import Stage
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
    if engines and "_dsh_bridge_engine" in metafunc.fixturenames and (not mark or mark.kwargs.get("any_engine")):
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


@pytest.fixture
def _dsh_bridge_subject(
    request: pytest.FixtureRequest,
    dsh_settings: "Settings",
    dsh_build: "Build",
    dsh_case: "Case",
    _dsh_bridge_engine: str,
) -> "Subject":
    """The bridge of dsh-e2e.yaml, or else the reference bridge, for each chosen engine."""
    from harness.plans.bridge.subject import subject_of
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
    return subject


@pytest.fixture
def dsh_bridge_plan(
    dsh_start: "Starter", dsh_case: "Case", _dsh_bridge_subject: "Subject"
) -> Callable[..., Awaitable[None]]:
    """`await dsh_bridge_plan(STAGES)` runs the stages that a function of harness.plans.bridge makes for the bridge."""
    from harness.plans.bridge.routing import plan_for
    from harness.run.runner import run

    async def run_stages(stages: "Callable[[Subject], list[Stage]]") -> None:
        await run(plan_for(_dsh_bridge_subject, stages(_dsh_bridge_subject)), dsh_start, dsh_case)
        _note_engine(dsh_case)

    return run_stages


@pytest_asyncio.fixture(loop_scope="session")
async def dsh_bridge(dsh_start: "Starter", dsh_case: "Case", _dsh_bridge_subject: "Subject") -> AsyncIterator["Bridge"]:
    """A shared host with the bridge of dsh-e2e.yaml, or else the reference bridge, for each chosen engine."""
    from harness.pytest_plugin.bridge.driver import Bridge

    bridge = Bridge(await dsh_start(_dsh_bridge_subject.profile, shared=True), _dsh_bridge_subject, dsh_start)
    _note_engine(dsh_case)
    yield bridge
    await bridge.context.close()


def _note_engine(case: "Case") -> None:
    engine = case.rigs[0].engine
    if engine.recipe.version and not engine.choice.own:
        case.ran(engine.name, engine.recipe.version)
