"""The pytest plugin. It loads in every pytest run of its environment, so it and the modules it lists stay light."""

import pytest

pytest_plugins = [
    "harness.testing.options",
    "harness.testing.fixtures",
    "harness.testing.bridge_fixtures",
    "harness.testing.engine_fixtures",
    "harness.testing.scenarios",
    "harness.testing.variants",
    "harness.testing.shard",
]


def pytest_configure(config: pytest.Config) -> None:
    from harness.testing.hooks import Hooks

    config.addinivalue_line("markers", "e2e: runs against the real DSH")
    config.pluginmanager.register(Hooks(config), "dsh-e2e-hooks")
