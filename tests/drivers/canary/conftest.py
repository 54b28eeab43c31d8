import sys
from pathlib import Path

import pytest

from harness.drivers.host.builds import find_build
from harness.system import scratch
from tests.changed_hosts import changed_copy


@pytest.fixture
async def changed_host(dsh_build):
    """Give the build of a changed copy of the host. It is not in the temporary folder, which the sandbox hides."""
    if sys.platform != "linux":
        pytest.skip("only on Linux does a changed executable run without a new signature")
    folder = scratch.new_folder("host")

    async def make(change):
        return await find_build(str(changed_copy(Path(dsh_build.command[0]), folder, change)))

    yield make
    scratch.remove(folder)
