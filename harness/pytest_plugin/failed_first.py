"""In a round of `--watch`, the tests that had failed run first, and say at once how they did."""

from collections.abc import Generator

import pytest


def _had_failed(item: pytest.Item) -> bool:
    from harness.pytest_plugin.naming import test_name
    from harness.run.round import read_round

    return test_name(item) in read_round(item.config.option.dsh_round).tests


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> Generator[None]:
    yield
    if config.option.dsh_round:
        items.sort(key=_had_failed, reverse=True)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if item.config.option.dsh_round and report.when == "call" and len(item.session.items) > 1 and _had_failed(item):
        from harness.pytest_plugin.naming import test_name
        from harness.system import progress

        progress.show(f"{'still fails' if report.failed else 'no longer fails'}: {test_name(item)}")
    return report
