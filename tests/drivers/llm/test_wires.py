"""Each wire format carries a reply whole, wherever it is split."""

import json

from hypothesis import given
from hypothesis import strategies as st

from harness import Usage, call, max_tokens
from harness.drivers.llm import anthropic, gemini, openai

TEXTS = st.text(st.characters(codec="utf-8"), min_size=1, max_size=12)
SPLITS = st.integers(1, 5) | st.lists(st.integers(1, 30), max_size=4)


def events(wire, reply):
    lines = b"".join(wire.stream(reply)).decode().split("\n")
    return [json.loads(line[6:]) for line in lines if line.startswith("data: {")]


def joined(deltas, key):
    return "".join(delta.get(key, "") for delta in deltas)


@given(TEXTS, TEXTS, SPLITS)
def test_deltas_add_up_to_the_reply(text, reasoning, split):
    reply = call("note", {"text": text}, text=text, reasoning=reasoning, split=split)

    deltas = [event.get("delta", {}) for event in events(anthropic, reply)]
    assert (joined(deltas, "text"), joined(deltas, "thinking")) == (text, reasoning)
    assert json.loads(joined(deltas, "partial_json")) == {"text": text}

    deltas = [event["choices"][0]["delta"] for event in events(openai, reply)]
    assert (joined(deltas, "content"), joined(deltas, "reasoning_content")) == (text, reasoning)
    functions = [each["function"] for delta in deltas for each in delta.get("tool_calls", [])]
    assert (joined(functions, "name"), json.loads(joined(functions, "arguments"))) == ("note", {"text": text})

    parts = [part for event in events(gemini, reply) for part in event["candidates"][0]["content"]["parts"]]
    assert joined([part for part in parts if part.get("thought")], "text") == reasoning
    assert joined([part for part in parts if not part.get("thought")], "text") == text


def test_the_limit_and_the_usage_are_in_each_formats_own_words():
    reply = max_tokens("abc", usage=Usage(10, 3, cached=90), split=1)
    assert [event["delta"]["text"] for event in events(anthropic, reply) if "text" in event.get("delta", {})] == [
        *"abc"
    ]
    ending = events(anthropic, reply)[-2]
    assert (ending["delta"]["stop_reason"], ending["usage"]["input_tokens"]) == ("max_tokens", 10)
    ending = events(openai, reply)[-1]
    assert (ending["choices"][0]["finish_reason"], ending["usage"]["prompt_tokens"]) == ("length", 100)
    ending = events(gemini, reply)[-1]
    assert (ending["candidates"][0]["finishReason"], ending["usageMetadata"]["promptTokenCount"]) == ("MAX_TOKENS", 100)
