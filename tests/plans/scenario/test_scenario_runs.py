"""Scenarios on the real host. One run holds many files, so that they share its boots."""

import textwrap

import pytest

from harness.run.plan import Stage
from harness.steps.host import Restart

SLOW = "timeouts: {boot: 240, turn: 120, page: 120}\n"
BUG = "bug: {summary: It says no, blame: plugin, link: 'https://example.test/1'%s}\n"
SAYS_NO = "steps: [new, {prompt: hi, replies: [No.]}, {expect: {reply: %s}, fails: %s}]"
FILES = {
    "a-replies": """
        steps:
          - {new: standard, name: first}
          - prompt: 写入 ${session}
            replies:
              - {call: write, arguments: {file_path: "${workspace}/笔记.txt", content: 内容}, text: Writing.}
              - calls: [{call: read, arguments: {file_path: 笔记.txt}}, {call: working_directory}]
              - {echo: true}
          - expect:
              answered_by: host
              reply: 内容
              tools: {names: [write], absent: [run_code]}
              request: {contains: 写入 session-, lacks: Ahoy}
              result: {tool: working_directory}
              workspace: {笔记.txt: 内容}
          - new: standard
          - switch: minimal
          - {prompt: fail, replies: [{error: 400, text: no funds}], ends: error}
          - {prompt: think, replies: [{stall: Hmm}]}
          - export
          - cancel
          - expect: {preset: minimal, kept: turns, log: valid}
          - use: first
          - rpc: agentPresets/select
            arguments: {agentId: "${session}", agentPreset: ptc}
            error: agent-preset/locked
          - {route: "/api/session.export?sessionId=${session}", method: HEAD}
          - {prompt: leave this running, replies: [{stall: Hmm}]}
    """,
    "b-reproduced": BUG % "" + SAYS_NO % ("Yes.", "without 'Yes.'"),
    "c-workspace": BUG % "" + "steps: [{expect: {workspace: {笔记.txt: }}, fails: has no file}]",
    "d-gone": BUG % ", builds: 0.2.1-rc.2" + SAYS_NO % ("No.", "without"),
    "e-fixed-build": BUG % ", builds: [0.1.5rc1]" + SAYS_NO % ("No.", "without"),
}


def run_files(run_cli, folder, files, *options):
    (folder / "dsh-e2e.yaml").write_text(SLOW, encoding="utf-8")
    for name, text in files.items():
        (folder / f"{name}.yaml").write_text("dsh-scenario: 1\n" + textwrap.dedent(text), encoding="utf-8")
    return run_cli("run", *(f"{name}.yaml" for name in files), *options, timeout=1800)


def problem(run, name):
    (entry,) = [entry for entry in run.report.checks if entry.test.startswith(name) and not entry.ok]
    return entry


@pytest.mark.thorough
@pytest.mark.turns_red("scenario.bug")
def test_steps_and_declared_bugs_on_one_host(run_cli, tmp_path, red):
    files = dict(sorted(FILES.items(), key=lambda file: file[0] == "d-gone"))
    run = run_files(run_cli, tmp_path, files)

    assert [entry.test for entry in run.problems] == ["d-gone.yaml::scenario"], run.output
    red(run.problems[0], "no longer reproduces: It says no")
    assert run.code == 1
    assert "reproduced: It says no" in run.output
    known = problem(run, "b-")
    assert (known.id, known.known, known.blame) == ("turn.reply", True, "plugin")
    assert "at b-reproduced.yaml:3" in known.message
    # The first scenario wrote that file, on the same host.
    assert problem(run, "c-").known
    (host_log,) = (name for name in run.problems[0].evidence if name.endswith("host.log"))
    assert (run.folder / host_log).read_text(encoding="utf-8").count("dsh web: ") == 1
    (events,) = (name for name in run.problems[0].evidence if name.endswith("events.jsonl"))
    assert "start dsh" not in (run.folder / events).read_text(encoding="utf-8")


@pytest.mark.turns_red("scenario.step")
@pytest.mark.thorough
def test_a_step_that_a_declared_failure_left_without_a_session(run_cli, tmp_path, red):
    run = run_files(run_cli, tmp_path, {"a": BUG % "" + "steps: [{new: absent, fails: tools.preset}, {prompt: hi}]"})
    red(run.problems[0], "needs a session", verdict="inconclusive")
    assert run.code == 3


@pytest.mark.turns_red("scenario.host")
def test_a_host_that_is_too_old_is_not_started(run_cli, tmp_path, red):
    run = run_files(run_cli, tmp_path, {"a": "min_host: 99.0-rc.1\nsteps: [new]"})
    red(run.problems[0], "run it on 99.0rc1 or later", verdict="inconclusive")
    assert (run.code, run.problems[0].evidence) == (3, ())


@pytest.mark.thorough
def test_failures_that_are_not_the_declared_bug(run_cli, tmp_path):
    files = {
        "other-words": BUG % "" + SAYS_NO % ("Yes.", "other-words"),
        "other-build": BUG % ", builds: [0.1.5rc1]" + SAYS_NO % ("Yes.", "without"),
        "unused-reply": "steps: [new, {prompt: hi, replies: [One., Two.]}]",
    }
    run = run_files(run_cli, tmp_path, files)
    assert len(run.problems) == 3
    assert "This is not the declared bug" in problem(run, "other-words").message
    assert "which `bug.builds` lacks" in problem(run, "other-build").message
    assert "never requested" in problem(run, "unused-reply").message


@pytest.mark.thorough
def test_steps_that_change_the_host_or_use_the_page(run_cli, tmp_path):
    scenario = """
        plugin: ${fixtures}/plugins/sound/word-count
        patch:
          - insert:
              - id: witness
                name: "@deepseek-ai/dsh-mcp-client"
                config: {serverName: witness, transport: stdio, command: "${witness.command}", args: "${witness.args}", env: "${witness.env}"}
        steps:
          - {new: standard, name: first}
          - witness
          - {prompt: think, replies: [{stall: Hmm}]}
          - expect: {log: valid}
          - kill
          - prompt: again
          - expect: {kept: [preset, tools, history, turns], tools: {names: [word_count]}}
          - patch: [{id: word-count, disabled: true}]
          - expect: {rows: {word-count: inactive}}
          - prompt: once more
          - expect: {tools: {absent: [word_count]}}
          - page: zh
          - open: first
          - {send: 你好, replies: [来自页面的回答]}
          - expect: {page: {text: 来自页面的回答}, kept: history}
          - download
          - click: 更多操作
          - expect: {page: {text: 下载 Session 日志}}
    """  # noqa: E501
    run = run_files(run_cli, tmp_path, {"all": scenario})
    assert run.code == 0, run.output


@pytest.mark.thorough
def test_a_host_that_does_not_start_can_be_the_declared_bug(run_cli, tmp_path):
    scenario = "rows: {webserver: {port: nonsense}}\nsteps: [{new: standard, fails: boot.ready}]"
    run = run_files(run_cli, tmp_path, {"a": BUG % "" + scenario})
    assert (run.code, problem(run, "a").id, problem(run, "a").known) == (0, "boot.ready", True), run.output


@pytest.mark.thorough
async def test_a_restart_does_not_cover_up_a_crash(dsh_start, play_on):
    dsh = await dsh_start()
    await dsh.host.process.kill()
    (crash,) = await play_on(dsh, [Stage("restart", [Restart()])])
    assert (crash.verdict, crash.message.startswith("the host exited")) == ("fail", True)
