import pytest

from harness import Profile
from harness.system.paths import PLUGINS


@pytest.fixture
async def host(dsh_start):
    """One host for all these tests, with two sound plugins."""
    return await dsh_start(Profile(plugins=[PLUGINS / "sound" / name for name in ("meddler", "greeter")]), shared=True)
