"""A finding has the right owner, and one cause gives one finding in all the trials together."""

import pytest

from harness import Profile
from harness.drivers.host import observer

# A bridge makes each agent's scope, and has the host set it up.
MAKES_A_SCOPE = """
import { installModelSelection } from '@deepseek-ai/dsh-agent'
import { createScope } from '@deepseek-ai/dsh-scope'
export const inject = ['systemPrompt']
export function apply(ctx) {
  const scope = createScope(ctx, {})
  installModelSelection(scope.ctx, { current: undefined, assembled: undefined })
  scope.ctx.on('agent/status', () => {})
}
"""
TWO_PRESETS = """
export const inject = ['agentPresets', 'sessionProjections', 'sessions']
export async function apply(ctx) {
  ctx.on('llm/stream', (request, next) => {
    const session = request.sessionId && !request.purpose && ctx.sessions.get(request.sessionId)
    const preset = session && ctx.sessionProjections.stateOf(session, 'agentPreset')
    if (preset === 'falls-back') ctx.logger.error('the engine is not installed, so the usual model answers')
    return preset === 'acp-broken' ? ctx.systemPrompt.assemble() : next()
  })
  for (const id of ['falls-back', 'acp-broken']) await ctx.agentPresets.register({ id, name: id, plugins: [] })
}
"""
CONFIG = """
plugin: .
rows:
  stranger: {command: "${engine.command}", args: "${engine.args}"}
bridge: {preset: acp-broken}
"""


async def test_what_the_host_adds_to_a_scope_of_the_plugins_is_not_the_plugins(dsh_start, write_plugin):
    dsh = await dsh_start(Profile(plugins=[write_plugin({"index.js": MAKES_A_SCOPE})]))
    listed = [(each.kind, each.name) for each in await observer.inventory(dsh) if each.plugin]
    assert listed == [("hook", "agent/status")]


@pytest.mark.thorough
def test_one_slip_of_a_bridge_is_one_finding_and_a_fallback_is_not_ok(run_cli, write_plugin):
    folder = write_plugin({"index.js": TWO_PRESETS, "dsh-e2e.yaml": CONFIG})
    run = run_cli("check", "--only", "life", "--only", "bridge", cwd=folder)
    assert len(run.report.findings()) == 1, run.output
    finding = run.report.findings()[0].entry
    assert (finding.verdict, finding.blame, finding.source) == ("fail", "plugin", "index.js:8"), run.output
    states = {each.name: each.state for each in run.report.contributions if each.kind == "preset"}
    assert states == {"falls-back": "partly", "acp-broken": "fail"}
