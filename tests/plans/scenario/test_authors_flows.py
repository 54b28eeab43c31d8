"""The manual's page flow and HTTP mock on the real host, and what an author sees when they go wrong."""

import asyncio
import json
import re
import shutil

import pytest

from harness import Profile, TextMatch, call, checks, echo
from harness.run.plan import Stage
from harness.steps.vocabulary import parse
from harness.system import paths, progress
from harness.system.errors import Unavailable

ROOT = paths.SUITES.parent
FOR_A_BUSY_MACHINE = "\ntimeouts: {boot: 240, page: 120}\n"
WEATHER = "https://api.weather.test/now"


def from_the_manual(title):
    examples = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "scenarios.md").read_text("utf-8"), re.DOTALL)
    return next(example for example in examples if title in example) + FOR_A_BUSY_MACHINE


def copy_of(example, folder):
    return shutil.copytree(
        ROOT / "examples" / example, folder / "示例 1", ignore=shutil.ignore_patterns("node_modules")
    )


@pytest.mark.thorough
def test_the_page_flow_passes_and_a_control_stops_at_the_first_step_that_it_cannot_take(run_cli, tmp_path):
    folder = copy_of("settings-page", tmp_path)
    flow = from_the_manual("A saved greeting")
    (folder / "flow.yaml").write_text(flow.replace("Ada!'}\n", "Ada!'}\n  - click: Sve\n"), encoding="utf-8")
    run = run_cli("run", "flow.yaml", cwd=folder)

    [problem] = run.problems
    assert problem.message.startswith("the page has no control 'Sve'. Did you mean the button 'Save'?"), run.output
    assert run.output.index("Did you mean") < run.output.index("Trying the same without the plugin")
    assert {"page.shows", "page.control", "host.sent", "turn.tool_result"} <= {each.id for each in run.report.checks}
    [picture] = (name for name in problem.evidence if "picture-" in name)
    assert (run.folder / picture).read_bytes().startswith(b"\x89PNG")
    assert any(note.endswith("picture-saved.png") for note in run.report.notes)

    [events] = (name for name in problem.evidence if name.endswith("rig-2/events.jsonl"))
    texts = (json.loads(line)["text"] for line in (run.folder / events).read_text("utf-8").splitlines())
    taken = [text for text in texts if text.startswith("flow.yaml")]
    assert taken == ["flow.yaml:4: page", "flow.yaml:5: click", "flow.yaml:6: click", "flow.yaml:7: click"]


@pytest.mark.thorough
@pytest.mark.turns_red("host.sent")
def test_the_http_mock_passes_and_a_request_that_was_not_sent_fails(run_cli, tmp_path, red):
    folder = copy_of("playwright", tmp_path)
    more = """\
  - {prompt: hi, replies: [Hello.]}
  - expect: {reply: {equals: Hello., regex: ^H}, workspace: {plan.md: paint}}
  - {expect: {reply: {equals: Hello}}, fails: expected exactly}
  - {expect: {sent: {url: 'https://api.weather.test/now?city=Rome', within: 0.1}}, fails: host.sent}
git: [{message: Start, files: {plan.md: paint}}]
bug: {summary: It never asks about Rome}
"""
    mock = from_the_manual("The tool reports").replace("count: 0}\n", f"count: 0}}\n{more}")
    (folder / "mock.yaml").write_text(mock, encoding="utf-8")
    run = run_cli("run", "mock.yaml", cwd=folder)
    assert run.code == 0, run.output
    reply, sent = (entry for entry in run.report.checks if entry.known)
    assert reply.id == "turn.reply"
    red(sent, "The latest requests to that host:\n  GET https://api.weather.test/now?city=Oslo\n")


@pytest.mark.thorough
async def test_a_python_test_has_the_same_and_a_long_step_shows_progress(dsh_start, play_on, tmp_path, monkeypatch):
    answers = [{"url": WEATHER, "body": {"temperature": 7, "sky": "clear"}}]
    dsh = await dsh_start(Profile(plugins=[copy_of("playwright", tmp_path)], http=answers, git=True))
    assert (dsh.home.workspace / "src" / "lamp.js").exists()
    turn = await (await dsh.session()).turn("Weather?", call("weather", {"city": "北京"}), echo)
    dsh.expect(checks.turn.tool_returned(turn, "weather", TextMatch(equals="北京: 7 °C, clear")))
    assert [(each.method, each.status) for each in dsh.sent(f"{WEATHER}?city=北京")] == [("GET", 200)]
    assert dsh.sent(WEATHER, "POST") == []
    with pytest.raises(Unavailable, match="not recorded"):
        dsh.sent("https://other.test/")

    lines = []
    monkeypatch.setattr(progress, "REMINDER_SECONDS", 0.05)
    monkeypatch.setattr(progress, "sink", lines.append)
    step = parse({"expect": {"sent": {"url": WEATHER, "count": 2, "within": 0.5}}})
    await play_on(dsh, [Stage("wait", [step], places=["flow.yaml:7"])])
    assert re.fullmatch(r'  flow\.yaml:7: expect \{"sent": .* … \d+ s', lines[0])
    count = len(lines)
    await asyncio.sleep(0.1)
    assert len(lines) == count
