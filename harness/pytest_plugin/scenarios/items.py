"""A scenario file as a pytest test."""

import itertools
from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING, Any

import pytest

from harness.plans.scenario.loading import load
from harness.pytest_plugin.options import settings_of
from harness.system.errors import UsageError

if TYPE_CHECKING:
    from harness.drivers.host.builds import Build
    from harness.run.case import Case
    from harness.run.pool import Starter

PLUGIN_NAME = "dsh-e2e-scenarios"
MOST_FILES_SHOWN = 20


class ScenarioCollector(pytest.Module):
    """A module with one test, so that fixtures, marks and `--dsh-host` work as they do in Python.

    The file is read again when it runs, so that many files take no more memory than one.
    """

    mistakes = ""
    host_key = 0
    alters_host = False

    def _getobj(self) -> ModuleType:
        return ModuleType(self.path.stem)

    def collect(self) -> Iterable[pytest.Item | pytest.Collector]:
        if not self.config.pluginmanager.has_plugin(PLUGIN_NAME):
            self.config.pluginmanager.register(_Ordering(), PLUGIN_NAME)
        try:
            file = load(self.path, settings_of(self.config))
            self.host_key, self.alters_host = hash(file.profile.key()), file.alters_host
        except UsageError as error:
            self.mistakes = str(error)

        async def scenario(dsh_start: "Starter", dsh_build: "Build", dsh_case: "Case") -> None:
            from harness.run.runner import run

            file = load(self.path, settings_of(self.config))
            dsh_case.uses(dsh_build)
            file.require_host(dsh_build.version)
            await run(file.plan(dsh_start, dsh_case), dsh_start, dsh_case)

        self.obj.scenario = pytest.mark.e2e(scenario)
        self.obj.scenario.__test__ = True
        made = self.ihook.pytest_pycollect_makeitem(collector=self, name="scenario", obj=self.obj.scenario)
        return made if isinstance(made, list) else [made]

    def setup(self) -> None:
        if self.mistakes:
            raise UsageError(self.mistakes)


class _Ordering:
    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config: pytest.Config, items: list[pytest.Item]) -> None:
        """Last, so that a file that is not selected stops nothing."""
        if broken := [(item, file) for item in items if (file := _file_of(item)) and file.mistakes]:
            mistakes = "\n".join(list(dict.fromkeys(file.mistakes for _, file in broken))[:MOST_FILES_SHOWN])
            if config.getoption("collectonly"):
                raise pytest.UsageError(mistakes)
            # One test that fails in its set-up carries the message and the exit code, under xdist too.
            items[:], broken[0][1].mistakes = [broken[0][0]], mistakes
            return
        runs = itertools.groupby(items, lambda item: _file_of(item) is not None)
        items[:] = [item for is_scenario, run in runs for item in (_by_host(run) if is_scenario else run)]


def _file_of(item: pytest.Item) -> ScenarioCollector | None:
    return item.parent if isinstance(item.parent, ScenarioCollector) else None


def _by_host(items: Iterable[pytest.Item]) -> list[pytest.Item]:
    """Only a few idle hosts are kept, so those that share one run together, and those that spoil it run last."""
    groups: dict[Any, tuple[list[pytest.Item], list[pytest.Item]]] = {}
    for item in items:
        if file := _file_of(item):
            build = item.callspec.id if hasattr(item, "callspec") else ""
            groups.setdefault((build, file.host_key), ([], []))[file.alters_host].append(item)
    return [item for sparing, spoiling in groups.values() for item in (*sparing, *spoiling)]
