"""What `reproduce` writes from a real export runs as it is."""

import pytest
import yaml

from harness import Profile, call, stall
from harness.drivers.llm.answers import http_error
from harness.plans.bridge.subject import reference


async def reproduced(session, run_cli, tmp_path):
    (tmp_path / "export.zip").write_bytes((await session.export()).body)
    made = run_cli("reproduce", "export.zip", "-o", "bug.yaml")
    assert made.code == 0, made.output
    return made.output


def passed_checks(run):
    assert run.code == 0, run.output
    return {entry.id for entry in run.report.checks}


@pytest.mark.thorough
async def test_a_session_with_tools_an_error_and_a_cancel(dsh_bare, run_cli, tmp_path):
    note = dsh_bare.home.workspace / "笔记.txt"
    session = await dsh_bare.session("standard")
    await session.turn("Fail", http_error(400))
    pending = await session.prompt("Think long", stall("Hmm"))
    await pending.reached_last_step()
    await session.cancel()
    await pending.ended()
    write = call("write", {"file_path": str(note), "content": "你好"}, text="Writing.")
    await session.turn(f"Write {note}", write, call("bash", {"command": "echo hi", "description": "d"}), "Done.")

    assert "a call of bash" in await reproduced(session, run_cli, tmp_path)
    assert str(dsh_bare.home.workspace) not in (tmp_path / "bug.yaml").read_text(encoding="utf-8")

    assert {"log.valid", "export.download"} <= passed_checks(run_cli("run", "bug.yaml"))


@pytest.mark.nightly
async def test_a_session_that_a_crash_cut_short(dsh_start, run_cli, tmp_path):
    dsh = await dsh_start()
    session = await dsh.session("standard")
    await session.select_preset("ptc")
    await (await session.prompt("Think long", stall("Hmm"))).reached_last_step()
    await reproduced(session, run_cli, tmp_path)
    assert "export.download" in passed_checks(run_cli("run", "bug.yaml"))


@pytest.mark.nightly
async def test_a_bridges_session_runs_beside_its_config(dsh_start, run_cli, tmp_path):
    dsh = await dsh_start(profile := reference().profile)
    session = await dsh.session("acp-e2e")
    await session.turn("Hello", "Hello from the engine.")
    assert "the preset acp-e2e" in await reproduced(session, run_cli, tmp_path)
    config = f"{profile.plugins[0]}/dsh-e2e.yaml"
    assert "export.download" in passed_checks(run_cli("run", "bug.yaml", "--config", config))


COUNTER = """
export const inject = ['tools', 'commands']
export function apply(ctx) {
  let items
  const handler = () => {
    items = %s
    return { kind: 'success' }
  }
  ctx.commands.register({ name: 'fill', description: 'Fill it', handler })
  ctx.tools.register({
    name: 'count',
    description: 'Count the items',
    parameters: { type: 'object', properties: {} },
    output: { schema: { type: 'number' }, render: (_, value) => [{ type: 'text', text: String(value) }] },
    execute: async () => items.length,
  })
}
"""


@pytest.mark.nightly
async def test_a_whole_session_is_red_while_its_bug_exists(dsh_start, write_plugin, run_cli, tmp_path):
    faulty = write_plugin({"index.js": COUNTER % "null"})
    dsh = await dsh_start(Profile(plugins=[faulty]))
    # This is the reporter's host, where nobody watches the plugin.
    dsh.planned = True
    session = await dsh.session()
    await session.command("/fill now")
    escalate = {
        "file_path": "a.txt",
        "content": "hi",
        "sandbox_permissions": "danger-full-access",
        "justification": "j",
    }
    await session.turn("Run it", call("write", escalate), "Refused.", approve=False)
    task = call("subagent", {"description": "look", "prompt": "Look around"})
    await session.turn("Delegate", task, "Asked.", subagents={"Look around": [call("working_directory"), "Seen."]})
    await session.compact("Short.")
    await session.turn("How many?", call("count"), "It broke.")

    (tmp_path / "export.zip").write_bytes((await session.export()).body)
    made = run_cli("reproduce", "export.zip", "-o", "bug.yaml", "--keep", "write")
    assert "count succeeds. It failed with: Error: Cannot read properties of null" in made.output
    scenario = yaml.safe_load((tmp_path / "bug.yaml").read_bytes())
    steps = scenario["steps"]
    assert (scenario["guard"], steps[1]) == (True, {"command": "/fill now"})
    assert steps[2]["approve"] == [False]
    assert steps[3]["subagents"] == [{"task": "Look around", "replies": [{"call": "working_directory"}, "Seen."]}]
    assert steps[4] == "compact"

    ((problem, _),) = run_cli("run", "bug.yaml", "--plugin", faulty).report.findings()
    assert ("reading 'length'" in problem.message, problem.blame) == (True, "plugin")
    assert "export.download" in passed_checks(
        run_cli("run", "bug.yaml", "--plugin", write_plugin({"index.js": COUNTER % "[]"}, folder="fixed"))
    )
