"""Deal the selected tests out to several machines."""

import argparse
import re

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("dsh-e2e").addoption
    add("--dsh-shard", metavar="K/N", type=_shard, help="run only the Kth of N shares of the tests")


def _shard(text: str) -> str:
    found = re.fullmatch(r"\s*(\d{1,3})\s*/\s*(\d{1,3})\s*", text)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"{text!r} is not K/N with K from 1 to N, such as 2/3")
    return f"{int(found[1])}/{int(found[2])}"


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    if shard := config.getoption("dsh_shard"):
        from harness.pytest_plugin.naming import test_name
        from harness.report.variants import HOST_TAG, tagged, untagged

        number, total = map(int, shard.split("/"))
        # The repeats of a test stay together.
        places = {item: (untagged(test_name(item)), tagged(item.name, HOST_TAG)) for item in items}
        # Names are the same on every machine, where paths and order may not be. Dealing in turn spreads a slow suite.
        ours = set(sorted(set(places.values()))[number - 1 :: total])
        config.hook.pytest_deselected(items=[item for item in items if places[item] not in ours])
        items[:] = [item for item in items if places[item] in ours]
