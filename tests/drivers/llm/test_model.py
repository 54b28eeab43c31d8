"""The scripted model over its real HTTP port, and the masking of secrets."""

import json
from urllib.parse import quote

import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.system.placeholders import fill
from harness.system.redaction import keep_secret, keep_secrets_in, redact

TOOLS = [{"name": "read", "input_schema": {}}]


@pytest.fixture
async def model(dsh_start):
    rig = await dsh_start(boot=False)
    await rig.serve_model()
    return rig.model


async def ask(model, session, *messages, **body):
    turns = [{"role": ("user", "assistant")[at % 2], "content": content} for at, content in enumerate(messages)]
    async with httpx.AsyncClient(trust_env=False) as http:
        headers = {"x-deepseek-harness-session-id": session}
        body = {"messages": turns, "tools": TOOLS} | body
        return (await http.post(f"{model.url('host')}/v1/messages", json=body, headers=headers)).json()


async def test_replies_go_by_session_and_content_not_by_arrival(model):
    model.script("same", "for a", session="a")
    model.script("same", "for b", session="b")
    model.script("later", "second for a", session="a")
    asked = [("b", "same"), ("a", "same", "for a", "later"), ("a", "same")]
    replies = [(await ask(model, *each))["content"][0]["text"] for each in asked]
    assert replies == ["for b", "second for a", "for a"]


async def test_a_title_request_takes_no_step(model):
    script = model.script("hello", "reply", optional=True)
    await ask(model, "a", "hello", tools=[], system="Write a title.")
    assert (len(script.steps), model.requests[0].purpose) == (1, "title")


async def test_an_unanswered_tool_call_is_refused(model):
    model.script("go on", "never said", optional=True)
    answer = await ask(model, "a", "hi", [{"type": "tool_use", "id": "c1", "name": "read", "input": {}}], "go on")
    assert "the call c1 of read has no result" in answer["error"]["message"]
    assert len(model.take_problems()) == 1


@given(st.text(st.characters(codec="utf-8"), min_size=1).map(lambda text: f"planted-{text}-secret"))
def test_a_secret_is_masked_however_it_is_quoted(secret):
    keep_secret(secret)
    for text in (secret, json.dumps(secret), json.dumps(secret, ensure_ascii=False), quote(secret)):
        assert "planted-" not in redact(f"before {text} after")


def test_secrets_are_found_by_their_names_in_config():
    keep_secrets_in(
        {"rows": {"apiKey": "value-one", "env": [{"name": "GH_TOKEN", "value": "value-two"}], "id": "value-3x"}}
    )
    assert redact("value-one value-two value-3x") == "[redacted] [redacted] value-3x"


def test_a_lone_placeholder_keeps_its_type_and_others_stay_text():
    known = {"engine.args": ["a", "b"], "home": "C:\\用户\\${engine.args}"}
    filled = fill({"args": "${engine.args}", "dir": "${home}/x", "js": "`${name}`"}, known)
    assert filled == {"args": ["a", "b"], "dir": "C:\\用户\\${engine.args}/x", "js": "`${name}`"}
