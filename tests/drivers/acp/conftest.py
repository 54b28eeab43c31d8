import contextlib
import runpy

import pytest

from harness.checks.result import result_of
from harness.drivers.acp.recipe import choose
from harness.drivers.host.builds import find_build
from harness.drivers.rig import Rig
from harness.pytest_plugin.engine.driver import SharedEngine
from harness.run.case import Case
from harness.system.errors import Halt
from harness.system.paths import SUITES


@pytest.fixture(scope="session")
def bench_for():
    @contextlib.asynccontextmanager
    async def make(spec, timeouts=None):
        bench = SharedEngine(Rig(await find_build(), timeouts=timeouts), choose(spec), "engine")
        try:
            yield bench
        finally:
            await bench.close()
            bench.rig.discard()

    return make


@pytest.fixture(scope="session")
def run_suite_test():
    """Run the test of the engines suite whose name holds `words`, as the fixture would, and give its Case."""
    modules = [runpy.run_path(str(path)) for path in (SUITES / "engines").glob("test_*.py")]
    tests = {name: value for module in modules for name, value in module.items() if name.startswith("test_")}

    async def run(bench, words, *arguments):
        (test,) = (test for name, test in tests.items() if words in name)
        case = Case(test.__name__)
        try:
            await bench.begin(case)
            await test(bench, *arguments)
        except Halt as halt:
            case.record(result_of(halt))
        bench.finish()
        return case

    return run
