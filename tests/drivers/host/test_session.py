"""What a user does in a session besides typing a prompt."""

import pytest

from harness import Usage, call, checks, echo, max_tokens, say
from harness.drivers.host import controls
from harness.drivers.host.images import RED_SQUARE
from harness.system.errors import Halt, RpcError, UsageError

CARD = call("write_card", {"text": "你好"})
QUESTIONS = [
    {"id": "colour", "question": "Which colour?", "options": [{"label": "Red"}, {"label": "Blue"}]},
    {"id": "name", "question": "What name?"},
]
ASK = call("ask_user_question", {"questions": QUESTIONS})


async def test_a_command_succeeds_refuses_or_is_unknown(host):
    session = await host.session()
    runs = [await session.command(line) for line in ("/greet 小明", "greet", "/gret")]
    assert [run.outcome for run in runs] == ["success", "error", "unknown"]
    assert "Hello, 小明!" in runs[0].text
    assert runs[0].turn is None


async def test_the_turn_that_a_command_starts_is_awaited_and_scripted(host):
    session = await host.session()
    assert (await session.command("/introduce", "I am the agent.")).turn.text == "I am the agent."
    assert (await session.command("/introduce")).turn.logged.ending == "completed"


async def test_approvals_are_granted_and_refused_in_order(host):
    turn = await (await host.session()).turn("Write two", CARD, CARD, "done", approve=[False, True])
    assert [made.is_error for made in turn.logged.calls] == [True, False]
    assert [(asked.text, asked.answer) for asked in turn.asked] == [
        ("write_card: It writes a file.", decision) for decision in (False, True)
    ]


async def test_questions_are_answered_by_label_or_in_free_text(host):
    turn = await (await host.session()).turn("Ask", ASK, echo, answers=["Blue", "小红"])
    assert '"selected":["Blue"]' in turn.text
    assert '"custom":"小红"' in turn.text


@pytest.mark.parametrize(("step", "says"), [(CARD, "an approval: write_card"), (ASK, "an answer: Which colour")])
async def test_a_turn_that_waits_for_the_user_says_so(host, step, says):
    session = await host.session()
    pending = await session.prompt("Go", step)
    with pytest.raises(Halt, match=f"the turn waits for {says}") as halt:
        await pending.ended()
    assert halt.value.symptom != "timeout"
    await session.cancel()
    assert (await pending.ended()).logged.ending == "aborted"


async def test_an_approval_that_is_never_asked_for_is_a_problem(host):
    await (await host.session()).turn("Nothing to approve", approve=True)
    assert host.model.take_problems() == ["an approval was scripted for 'Nothing to approve', but never asked for"]


async def test_a_subagent_ends_after_its_parents_turn_and_before_the_next(host):
    session = await host.session()
    delegate = call("subagent", {"description": "Look", "prompt": "Find the folder, please."})
    steps = [delegate, *[call("working_directory")] * 3, "started"]
    turn = await session.turn("Delegate", *steps, subagents={"Find the folder": [call("working_directory"), echo]})
    (child,) = turn.subagents
    assert (turn.text, len(child.requests)) == ("started", 2)
    assert host.home.workspace.name in child.report
    unscripted = await session.turn("Again", delegate, "started")
    assert (unscripted.logged.number, len(unscripted.subagents)) == (3, 1)
    assert (await session.turn("Next", "mine")).logged.number == 5


async def test_a_compaction_gets_its_summary(host):
    session = await host.session()
    await session.turn("Remember the walrus", "word " * 300)
    run = await session.compact("They spoke of an animal.")
    assert (run.outcome, len(run.requests)) == ("success", 1)
    request = (await session.turn("And now?")).requests[0]
    assert request.mentions("They spoke of an animal.")
    assert not request.mentions("walrus")


async def test_an_image_reaches_the_model(host):
    turn = await (await host.session()).turn("Look", images=[RED_SQUARE])
    assert sum(message.images for message in turn.requests[0].messages) == 1


async def test_a_file_that_is_no_image_is_refused_by_name(host, tmp_path):
    (file := tmp_path / "图.png").write_text("text")
    with pytest.raises(UsageError, match=r"'图\.png' must be a PNG"):
        await (await host.session()).turn("Look", images=[file])


async def test_the_host_takes_reasoning_usage_split_deltas_and_a_limit(host):
    session = await host.session()
    first = call("working_directory", text="Let me see.", reasoning="Where am I? 🤔", split=1)
    turn = await session.turn("Think", first, say("你好🙂", usage=Usage(1200, 34, cached=500), split=[1]))
    assert turn.text == "Let me see.\n你好🙂"
    assert "Where am I? 🤔" in [message.reasoning for message in turn.requests[1].messages]
    replies = [row["data"] for row in await host.latest_rows(session.id) if row["type"] == "assistant/message"]
    assert replies[-1]["usage"].items() >= {"inputTokens": 1200, "outputTokens": 34, "cacheReadTokens": 500}.items()
    host.expect(checks.turn.ended_as(await session.turn("Go on", max_tokens("Once upon")), "max-tokens"))


async def test_a_setting_is_changed_and_a_reload_keeps_it(host):
    session = await host.session()
    await controls.change_settings(host, "greeter", {"greeting": "Hi"})
    with pytest.raises(RpcError, match="settings/rejected"):
        await controls.change_settings(host, "greeter", {"greeting": 5})
    assert not (await controls.switch_plugin(host, "dsh-greeter", on=False)).reason
    assert "greet" not in await session.commands()
    assert not (await controls.switch_plugin(host, "dsh-greeter", on=True)).reason
    assert (await session.command("/greet you")).text == "Hi, you! (1)"
    await controls.change_settings(host, "greeter", {"greeting": "Hello"})
