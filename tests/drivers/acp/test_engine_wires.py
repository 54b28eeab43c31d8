"""The OpenAI chat and Gemini formats. The real engines judge the rest."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.drivers.llm import gemini, openai
from harness.drivers.llm.answers import Reply
from harness.drivers.llm.script import unanswered_call
from harness.evidence.model import Message, ToolCall

calls = st.builds(ToolCall, st.text(min_size=1), st.dictionaries(st.text(), st.text()), st.text(min_size=1))
replies = st.builds(Reply, st.text(min_size=1), st.lists(calls, max_size=3).map(tuple))


@given(replies)
def test_a_reply_comes_back_in_the_history_as_it_went_out(reply):
    expected = [Message("assistant", reply.text, list(reply.calls))]
    assert openai.parse({"messages": [openai.whole(reply)["choices"][0]["message"]]}).messages == expected
    assert gemini.parse({"contents": [gemini.whole(reply)["candidates"][0]["content"]]}).messages == expected


@pytest.mark.parametrize(("wire", "finish"), [(openai, b'"finish_reason": "'), (gemini, b'"finishReason"')])
def test_only_the_ending_of_a_stream_finishes_it(wire, finish):
    body, ending = wire.stream(Reply("hi", (ToolCall("read", {}, "c1"),)))
    assert (b"hi" in body, b"read" in body, finish in body, finish in ending) == (True, True, False, True)


def test_openai_instructions_are_apart_from_the_conversation():
    parts = [{"type": "text", "text": "look"}, {"type": "image_url", "image_url": {}}]
    request = openai.parse(
        {"messages": [{"role": "developer", "content": "rules"}, {"role": "user", "content": parts}]}
    )
    assert (request.system, request.messages) == ("rules", [Message("user", "look", images=1)])


def test_gemini_pairs_a_call_that_has_no_id_by_its_name():
    asked = {"role": "model", "parts": [{"functionCall": {"name": "read"}}]}
    answered = {"role": "user", "parts": [{"functionResponse": {"name": "read", "response": {"error": {"code": 1}}}}]}
    request = gemini.parse({"contents": [asked, answered]})
    assert unanswered_call(request.messages) is None
    assert request.results == [Message("tool", json.dumps({"code": 1}), call_id="read", is_error=True)]
    assert unanswered_call(request.messages[:1])
