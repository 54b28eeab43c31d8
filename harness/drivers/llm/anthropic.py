"""The Anthropic Messages format."""

import json
from collections.abc import Iterator
from typing import Any

from harness.drivers.llm.answers import Reply
from harness.drivers.llm.wire import server_event
from harness.evidence.model import Message, ModelRequest, ToolCall, ToolSchema

USAGE = {"input_tokens": 1, "output_tokens": 1}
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


def _split(message: Any) -> Iterator[Message]:
    blocks = _blocks(message["content"])
    results = [block for block in blocks if block["type"] == "tool_result"]
    for result in results:
        failed = bool(result.get("is_error"))
        yield Message("tool", _text(result.get("content")), call_id=result["tool_use_id"], is_error=failed)
    if len(results) < len(blocks):
        calls = [
            ToolCall(block["name"], block["input"], block["id"]) for block in blocks if block["type"] == "tool_use"
        ]
        yield Message(message["role"], _text(blocks), calls)


def whole(reply: Reply) -> Any:
    text = [{"type": "text", "text": reply.text}] if reply.text else []
    calls = [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.arguments} for call in reply.calls]
    return {
        "id": "msg_scripted",
        "type": "message",
        "role": "assistant",
        "model": "scripted",
        "content": text + calls,
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": USAGE,
    }


def _event(kind: str, **fields: Any) -> bytes:
    return server_event({"type": kind, **fields}, kind)


def stream(reply: Reply) -> tuple[bytes, bytes]:
    message = whole(reply)
    body = _event("message_start", message=message | {"content": [], "stop_reason": None})
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = block | {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty = block | {"input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"], ensure_ascii=False)}
        body += _event("content_block_start", index=index, content_block=empty)
        body += _event("content_block_delta", index=index, delta=delta)
        body += _event("content_block_stop", index=index)
    ending = _event("message_delta", delta={"stop_reason": message["stop_reason"]}, usage=USAGE)
    return body, ending + _event("message_stop")


def error(status: int, message: str) -> Any:
    return {"type": "error", "error": {"type": ERROR_TYPES.get(status, "api_error"), "message": message}}
