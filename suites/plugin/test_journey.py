from dataclasses import replace
from pathlib import Path

import pytest

from harness.plans.changes.plan import check_and_compare
from harness.plans.config.settings import holds_plugin
from harness.system.paths import PLUGINS

pytestmark = pytest.mark.e2e


async def test_journey(dsh_start, dsh_case, dsh_settings):
    """The configured plugin, or that of this folder, or else our own, from packing to removal."""
    if not dsh_settings.under_test and holds_plugin(Path.cwd()):
        dsh_settings = replace(dsh_settings, plugin=str(Path.cwd()))
    if not dsh_settings.under_test:
        dsh_case.note("NO PLUGIN OF YOURS WAS TESTED, only a built-in one. Name yours as `plugin` in dsh-e2e.yaml")
        dsh_settings = replace(dsh_settings, plugin=str(PLUGINS / "sound" / "notes"))
    await check_and_compare(dsh_settings, dsh_start, dsh_case)
