"""pytest's way to harness.plugin. It loads in every run, also in a project that has a `harness` module of its own.

So it borrows that name only while the plugin loads. Whoever imports `harness` afterwards gets what Python would
have found without us. In such a project, no hook may import from our package.
"""

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from pathlib import Path
from pkgutil import extend_path
from types import ModuleType

import pytest

NAME = "harness"
HOME = Path(__file__).parent


def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    if _is_ours(getattr(sys.modules.get(NAME), "__spec__", None)):
        _register(pluginmanager)
        return
    theirs = _take_out()
    spec = PathFinder.find_spec(NAME, [str(HOME)])
    assert spec
    assert spec.loader
    sys.modules[NAME] = module_from_spec(spec)
    try:
        spec.loader.exec_module(sys.modules[NAME])
        _register(pluginmanager)
    finally:
        sys.meta_path.insert(0, _PutBack(_take_out()))
        sys.modules.update(theirs)


def _register(plugins: pytest.PytestPluginManager) -> None:
    if not plugins.is_registered(plugin := import_module(f"{NAME}.plugin")):
        plugins.register(plugin, "dsh-e2e")


def _is_ours(spec: ModuleSpec | None) -> bool:
    return bool(spec and spec.origin and Path(spec.origin).resolve().parent == (HOME / NAME).resolve())


def _take_out() -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == NAME}


class _PutBack(Loader):
    """When `harness` turns out to be ours, the modules that pytest holds must be the ones that everybody gets."""

    def __init__(self, modules: dict[str, ModuleType]) -> None:
        self._modules = modules

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == NAME and _is_ours(PathFinder.find_spec(name)) else None

    def exec_module(self, module: ModuleType) -> None:
        """Python gives the importer what stands in sys.modules afterwards."""
        sys.modules.update(self._modules)
        # A folder without __init__.py would lose to our package wherever it stands, so its modules join ours.
        package = self._modules[NAME]
        package.__path__ = extend_path(package.__path__, NAME)
