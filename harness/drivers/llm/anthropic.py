"""The Anthropic Messages format."""

import json
from collections.abc import Iterator
from typing import Any

from harness.drivers.llm.answers import Reply
from harness.drivers.llm.wire import server_event
from harness.evidence.model import Message, ModelRequest, ToolCall, ToolSchema

ERROR_TYPES = {400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}


def handles(path: str) -> bool:
    return path.endswith("/messages")


def streams(path: str, body: Any) -> bool:
    return bool(body.get("stream"))


def parse(body: Any) -> ModelRequest:
    return ModelRequest(
        model=body.get("model", ""),
        system=_text(body.get("system")),
        schemas=[
            ToolSchema(tool["name"], tool.get("description", ""), tool.get("input_schema"))
            for tool in body.get("tools") or []
        ],
        messages=[part for message in body["messages"] for part in _split(message)],
    )


def _blocks(content: Any) -> list[Any]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def _text(content: Any) -> str:
    return "\n".join(block["text"] for block in _blocks(content) if block["type"] == "text")


def _images(content: Any) -> int:
    return sum(block["type"] == "image" for block in _blocks(content))


def _split(message: Any) -> Iterator[Message]:
    blocks = _blocks(message["content"])
    results = [block for block in blocks if block["type"] == "tool_result"]
    for result in results:
        failed = bool(result.get("is_error"))
        content = result.get("content")
        yield Message("tool", _text(content), call_id=result["tool_use_id"], is_error=failed, images=_images(content))
    if len(results) < len(blocks):
        calls = [
            ToolCall(block["name"], block["input"], block["id"]) for block in blocks if block["type"] == "tool_use"
        ]
        reasoning = "".join(block["thinking"] for block in blocks if block["type"] == "thinking")
        yield Message(message["role"], _text(blocks), calls, reasoning=reasoning, images=_images(blocks))


def whole(reply: Reply) -> Any:
    thinking = [{"type": "thinking", "thinking": reply.reasoning, "signature": "scripted"}] if reply.reasoning else []
    text = [{"type": "text", "text": reply.text}] if reply.text else []
    calls = [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments} for call in reply.calls]
    usage = reply.usage
    return {
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": thinking + text + calls,
        "stop_reason": "max_tokens" if reply.ending == "max_tokens" else "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": usage.input, "output_tokens": usage.output}
        | ({"cache_read_input_tokens": usage.cached} if usage.cached else {}),
    }


def _event(kind: str, **fields: Any) -> bytes:
    return server_event({"type": kind, **fields}, kind)


def _in_deltas(reply: Reply, block: Any) -> tuple[Any, list[Any]]:
    """A block as it starts, and the deltas that fill it."""
    if block["type"] == "text":
        return block | {"text": ""}, [{"type": "text_delta", "text": each} for each in reply.deltas(block["text"])]
    if block["type"] == "thinking":
        deltas = [{"type": "thinking_delta", "thinking": each} for each in reply.deltas(block["thinking"])]
        signature = {"type": "signature_delta", "signature": block["signature"]}
        return block | {"thinking": "", "signature": ""}, [*deltas, signature]
    pieces = reply.deltas(json.dumps(block["input"], ensure_ascii=False))
    # Where the provider splits arguments, its first piece is empty.
    pieces = ["", *pieces] if reply.split else pieces
    return block | {"input": {}}, [{"type": "input_json_delta", "partial_json": each} for each in pieces]


def stream(reply: Reply) -> tuple[bytes, bytes]:
    message = whole(reply)
    events = [_event("message_start", message=message | {"content": [], "stop_reason": None}), _event("ping")]
    for index, block in enumerate(message["content"]):
        empty, deltas = _in_deltas(reply, block)
        events.append(_event("content_block_start", index=index, content_block=empty))
        events += [_event("content_block_delta", index=index, delta=delta) for delta in deltas]
        events.append(_event("content_block_stop", index=index))
    ending = _event("message_delta", delta={"stop_reason": message["stop_reason"]}, usage=message["usage"])
    return b"".join(events), ending + _event("message_stop")


def error(status: int, message: str) -> Any:
    return {"type": "error", "error": {"type": ERROR_TYPES.get(status, "api_error"), "message": message}}
