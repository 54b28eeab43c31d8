"""The OpenAI Chat Completions format."""

import json
from typing import Any

from harness.drivers.llm.answers import Reply
from harness.drivers.llm.wire import server_event
from harness.evidence.model import Message, ModelRequest, ToolCall, ToolSchema

USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
ENVELOPE = {"id": "chatcmpl-scripted", "created": 1, "model": "scripted"}
SYSTEM_ROLES = ("system", "developer")


def handles(path: str) -> bool:
    return path.endswith("/chat/completions")


def streams(path: str, body: Any) -> bool:
    return bool(body.get("stream"))


def parse(body: Any) -> ModelRequest:
    messages = [_message(message) for message in body["messages"]]
    functions = [tool["function"] for tool in body.get("tools") or []]
    return ModelRequest(
        model=body.get("model", ""),
        system="\n".join(message.text for message in messages if message.role in SYSTEM_ROLES),
        schemas=[ToolSchema(each["name"], each.get("description") or "", each.get("parameters")) for each in functions],
        messages=[message for message in messages if message.role not in SYSTEM_ROLES],
    )


def _message(message: Any) -> Message:
    content = message.get("content") or ""
    text = content if isinstance(content, str) else "\n".join(part["text"] for part in content if "text" in part)
    calls = [
        ToolCall(call["function"]["name"], json.loads(call["function"]["arguments"] or "{}"), call["id"])
        for call in message.get("tool_calls") or []
    ]
    return Message(message["role"], text, calls, message.get("tool_call_id", ""))


def _calls(reply: Reply) -> list[dict[str, Any]]:
    return [
        {
            "id": call.id,
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
        }
        for call in reply.calls
    ]


def _finish_reason(reply: Reply) -> str:
    return "tool_calls" if reply.calls else "stop"


def whole(reply: Reply) -> Any:
    message = {"role": "assistant", "content": reply.text, **({"tool_calls": _calls(reply)} if reply.calls else {})}
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(reply)}
    return {**ENVELOPE, "object": "chat.completion", "choices": [choice], "usage": USAGE}


def _chunk(delta: Any, finish_reason: str | None = None, **fields: Any) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return server_event({**ENVELOPE, "object": "chat.completion.chunk", "choices": [choice], **fields})


def stream(reply: Reply) -> tuple[bytes, bytes]:
    body = _chunk({"role": "assistant", "content": reply.text})
    body += b"".join(_chunk({"tool_calls": [{"index": index, **call}]}) for index, call in enumerate(_calls(reply)))
    return body, _chunk({}, _finish_reason(reply), usage=USAGE) + b"data: [DONE]\n\n"


def error(status: int, message: str) -> Any:
    return {"error": {"message": message, "type": "invalid_request_error" if status < 500 else "server_error"}}
