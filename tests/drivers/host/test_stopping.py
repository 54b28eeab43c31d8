"""A stop is orderly where there is no SIGTERM too."""

import asyncio
import os
import sys

import pytest

from harness import Profile
from harness.system import process

SAVES_ON_EXIT = """
import { appendFile } from 'node:fs/promises'
export function apply(ctx) {
  ctx.effect(() => () => appendFile('saved.txt', `${process.env.NODE_OPTIONS} ${process.env.E2E_STOP_REQUEST}\\n`))
}
"""


@pytest.fixture(autouse=True)
def without_signals(monkeypatch):
    monkeypatch.setattr(process, "HAS_SIGNALS", False)


async def test_a_plugin_saves_at_each_stop_of_the_host(dsh_start, tmp_path):
    (plugin := tmp_path / "插件 saves.mjs").write_text(SAVES_ON_EXIT, encoding="utf-8")
    dsh = await dsh_start(Profile(patch=[{"insert": [{"id": "saves", "name": plugin.as_uri()}]}]))

    await dsh.restart()
    await dsh.stop()

    assert dsh.host.process.returncode == 0
    assert (dsh.home.workspace / "saved.txt").read_bytes() == b"undefined undefined\n" * 2


async def test_a_program_on_pipes_is_told_by_the_end_of_its_input():
    program = "import sys; print('ready', file=sys.stderr); sys.stdin.read(); sys.exit(7)"
    running = await process.Process.start([sys.executable, "-c", program], env=os.environ, pipes=True)
    await asyncio.wait_for(running.line_matching("ready"), 60)

    await running.stop()

    assert running.returncode == 7
