"""What the releases after the pinned one are known to change, each in a copy of the real host."""

import json
import shutil
from pathlib import Path

import pytest

from harness.drivers.api.reading import declared_api
from harness.drivers.canary.sight import sight
from harness.drivers.host.builds import Build
from harness.drivers.host.diagnosis import repaired
from harness.drivers.host.releases import node_version
from harness.drivers.llm.answers import call
from harness.drivers.packages.node import playwrights_node_folder
from harness.evidence.api import gone
from harness.system import scratch
from harness.system.errors import Unavailable
from tests import changed_hosts

pytestmark = pytest.mark.nightly

TOOLS_WITH_CONDITIONS = """
export const inject = ['tools']
const tool = (name) => ({
  name,
  description: 'Say hello.',
  parameters: { type: 'object', properties: {} },
  output: { schema: { type: 'string' }, render: (_arguments, text) => [{ type: 'text', text }] },
  execute: async () => 'Hello',
})
export function apply(ctx) {
  ctx.tools.register(tool('in_any_turn'), { when: () => true })
  ctx.tools.register(tool('in_no_turn'), { when: () => false })
}
"""
ROUTES = """
export const inject = ['webServer']
const handler = (_request, response) => response.end('Hello')
export function apply(ctx) {
  const serve = (path, more) => ctx.effect(() => ctx.webServer.register({ kind: 'exact', path, ...more }))
  serve('/open', { handler, auth: 'anonymous' })
  serve('/private', { handler, auth: 'required' })
  serve('/webhook', { handler })
  serve('/unsaid', { handler })
  serve('/resource', { auth: 'required', resource: async (request) => new Response(request.missing.length) })
}
"""
ONLY_CALLS = {"without": ["growth", "reload"]}


@pytest.mark.parametrize(
    ("change", "halves"),
    [
        pytest.param(changed_hosts.LISTENERS_BY_NAME, ["host"], id="listeners by name"),
        pytest.param(changed_hosts.service_record_with("ctx"), ["host"], id="a service's record without its fiber"),
        pytest.param(changed_hosts.NO_CTX_ROOT, ["host", "page"], id="no ctx.root"),
    ],
)
async def test_every_instrument_works(changed_host, dsh_start, change, halves):
    dsh = await dsh_start(build=await changed_host(change), boot=False)
    for half in halves:
        assert not (await sight(dsh, half)).blind


@pytest.fixture
def calls_on(changed_host, write_plugin, run_cli, tmp_path):
    async def check(change, source, **exercise):
        host, plugin = await changed_host(change), write_plugin({"index.js": source})
        config = {"plugin": str(plugin), "exercise": ONLY_CALLS | exercise}
        (tmp_path / "dsh-e2e.yaml").write_text(json.dumps(config), encoding="utf-8")
        run = run_cli("check", "--only", "calls", "--dsh", host.command[0])
        return run, {each.name: (each.state, each.reason) for each in run.report.contributions}

    return check


async def test_a_tool_with_a_condition_is_called_in_a_turn_or_said_to_be_hidden(calls_on):
    run, states = await calls_on(changed_hosts.CONDITIONAL_TOOLS, TOOLS_WITH_CONDITIONS)
    assert run.problems == [], run.output
    assert (states["in_any_turn"][0], states["in_no_turn"][0]) == ("ok", "partly")
    assert "`when` condition does not hold" in states["in_no_turn"][1]


async def test_a_route_that_the_host_locks_is_found_and_a_resource_is_watched(calls_on):
    run, states = await calls_on(changed_hosts.ROUTES_BEHIND_THE_LOGIN, ROUTES, public=["/open", "/webhook"])
    assert {name: state for name, (state, _) in states.items()} == {
        "/open": "ok",
        "/private": "ok",
        "/webhook": "fail",
        "/unsaid": "suspect",
        "/resource": "fail",
    }, run.output
    found = {entry.id: entry for entry in run.problems}
    assert "auth: 'anonymous'" in found["exercise.usable"].message
    assert found["exercise.throws"].source == "index.js:10"


async def test_a_subagent_with_a_name_counts_once(changed_host, dsh_start):
    session = await (await dsh_start(build=await changed_host(changed_hosts.NAMED_SUBAGENTS))).session()
    delegate = call("subagent", {"description": "Look", "prompt": "Find the folder, please."})
    turn = await session.turn("Delegate", delegate, "started", subagents={"Find the folder": ["Found."]})
    assert "started subagent helper-" in turn.logged.calls[0].result
    assert [(len(child.requests), "Found." in child.report) for child in turn.subagents] == [(1, True)]


async def test_a_release_that_needs_a_newer_node_without_saying_so_is_not_blamed(dsh_build):
    node, newer = shutil.which("node"), shutil.which("node", path=playwrights_node_folder())
    major = (await node_version(newer))[0]
    if (await node_version(node))[0] >= major:
        pytest.skip("the Node on PATH is as new as the one that Playwright brings")
    folder = scratch.new_folder("host")
    script = changed_hosts.unpacked_copy(Path(dsh_build.command[0]), folder)
    needs = f"if (parseInt(process.versions.node) < {major}) throw new TypeError('Promise.try is not a function')"
    script.write_text(script.read_text(encoding="utf-8").replace("\n", f"\n{needs}\n", 1), encoding="utf-8")
    build = Build("0.9.0", (node, str(script)), from_npm=True)
    try:
        with pytest.raises(Unavailable, match=rf"does not work on your Node\.js [\d.]+, and does on {major}\."):
            await repaired(build)
        assert gone(await declared_api(dsh_build), await declared_api(build)) == []
        assert (await declared_api(build)).gives
    finally:
        scratch.remove(folder)
