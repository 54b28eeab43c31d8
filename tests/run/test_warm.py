"""The host that waits for a save must act as one that starts after it."""

import contextlib

import pytest

from harness import Profile
from harness.drivers.packages.profile import add
from harness.run.warm import WarmDsh

SERVES = """
export const inject = ['webServer']
export function apply(ctx, { ending }) {
  ctx.webServer.register({ kind: 'exact', path: '/word', handler: (_, answer) => answer.end('%s' + ending) })
}
"""
PATCH = "- insert: [{id: word, name: '@stranger/plugin', config: {ending: '%s'}}]"


@pytest.fixture
def round_with(dsh_build, dsh_settings, write_plugin, tmp_path):
    async def play(word, ending):
        """Gives what the plugin answers, and whether the host had been waiting."""
        await WarmDsh.stand_by(tmp_path)
        plugin = write_plugin({"index.js": SERVES % word, "p.yml": PATCH % ending})
        profile = Profile(env={"NOTES": "${home}/notes"}, files={"notes.txt": "${workspace}"})
        dsh = WarmDsh.take(tmp_path, dsh_build, profile, dsh_settings.timeouts, None)
        async with contextlib.AsyncExitStack() as stack:
            stack.callback(dsh.discard)
            stack.push_async_callback(dsh.close)
            dsh.observed = True
            await dsh.prepare()
            await add(dsh, plugin)
            await dsh.start()
            answer = await dsh.request("GET", "/word")
            return answer.text, "has waited" in dsh.store.journal("events").read_text(encoding="utf-8")

    return play


@pytest.mark.thorough
async def test_it_runs_new_code_and_gives_way_to_a_new_patch(round_with):
    assert await round_with("one", ".") == ("one.", False)
    assert await round_with("two", ".") == ("two.", True)
    assert await round_with("two", "!") == ("two!", False)
