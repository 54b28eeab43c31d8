"""A whole check of a plugin that was written for an older host, and is built with a source map."""

import json

import pytest

BUILT = """\
export const inject = ['settings', 'shell', 'tools']
const tool = (name, execute) => ({ name, description: 'Do it.', parameters: { type: 'object', properties: {} }, execute,
  output: { schema: { type: 'string' }, render: (_arguments, text) => [{ type: 'text', text }] } })
export function apply(c) { const s = c.shell
  c.tools.register(tool('list_files', async () => String(await s.run({}))))
  if (process.env.OLD_HOST) s.run({})
  c.on('agent/error', () => c.settings.register('old'))
  c.on('agent/session-start', () => {})
}
//# sourceMappingURL=index.js.map
"""
# Each line of the output comes from the line of the source that is ten further down.
SOURCE_MAP = {
    "version": 3,
    "sources": ["src/plugin.ts"],
    "sourcesContent": ["\n" * 10 + BUILT],
    "names": [],
    "mappings": ";".join(["AAUA", *["AACA"] * 8]),
}


@pytest.mark.thorough
def test_each_lack_is_told_once_with_every_use_and_its_way_out(write_plugin, run_cli):
    plugin = write_plugin({"index.js": BUILT, "index.js.map": json.dumps(SOURCE_MAP)})
    run = run_cli("check", plugin, "--only", "calls")
    confirmed, unreached = run.problems
    assert (confirmed.id, confirmed.source) == ("exercise.throws", "src/plugin.ts:15"), run.output
    assert "This host has no shell.run. Use `const running = await shell.execute(spec)`" in confirmed.message
    assert "\n  src/plugin.ts:16  if (process.env.OLD_HOST) s.run({})" in confirmed.message
    assert (unreached.id, unreached.blame, unreached.source) == ("install.api", "plugin", "src/plugin.ts:17")
    [suspect] = [each for each in run.report.contributions if each.state == "suspect"]
    assert (suspect.name, "Listen for `agent/created`" in suspect.reason) == ("agent/session-start", True)
