import pytest

from harness import Profile
from harness.journey.run import Journey
from harness.system.paths import PLUGINS

pytestmark = pytest.mark.e2e


async def test_journey(dsh_start, dsh_case, dsh_settings):
    """The configured plugin, or else our own with a tool, a route, a preset and a page, from packing to removal."""
    config, profile = dsh_settings.config, dsh_settings.subject
    if not config.plugin:
        profile |= Profile(plugins=[PLUGINS / "sound" / "notes"])
    await Journey(dsh_start, dsh_case, profile, config.expect).run()
