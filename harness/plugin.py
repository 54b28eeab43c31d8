"""The pytest plugin. It loads in every pytest run of its environment, so it and the modules it lists stay light."""

import pytest

pytest_plugins = [
    "harness.pytest_plugin.options",
    "harness.pytest_plugin.fixtures",
    "harness.pytest_plugin.bridge.fixtures",
    "harness.pytest_plugin.engine.fixtures",
    "harness.pytest_plugin.scenarios.discovery",
    "harness.pytest_plugin.variants",
    "harness.pytest_plugin.shard",
    "harness.pytest_plugin.failed_first",
]


def pytest_configure(config: pytest.Config) -> None:
    from harness.pytest_plugin.hooks import Hooks

    config.addinivalue_line("markers", "e2e: runs against the real DSH")
    config.pluginmanager.register(Hooks(config), "dsh-e2e-hooks")
