"""The pytest plugin. It loads in every pytest run of its environment, so it and the modules it lists stay light."""

pytest_plugins = [
    "harness.pytest_plugin.options",
    "harness.pytest_plugin.fixtures",
    "harness.pytest_plugin.bridge.fixtures",
    "harness.pytest_plugin.engine.fixtures",
    "harness.pytest_plugin.scenarios.discovery",
    "harness.pytest_plugin.variants",
    "harness.pytest_plugin.shard",
    "harness.pytest_plugin.failed_first",
    "harness.pytest_plugin.hooks",
]
