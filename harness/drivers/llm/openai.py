"""The OpenAI Chat Completions format."""

import json
from typing import Any

from harness.drivers.llm.answers import Reply
from harness.drivers.llm.wire import server_event
from harness.evidence.model import Message, ModelRequest, ToolCall, ToolSchema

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
    images = 0 if isinstance(content, str) else sum(part.get("type") in ("image_url", "file") for part in content)
    reasoning = message.get("reasoning_content") or ""
    return Message(message["role"], text, calls, message.get("tool_call_id", ""), reasoning=reasoning, images=images)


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
    return "length" if reply.ending == "max_tokens" else "tool_calls" if reply.calls else "stop"


def _usage(reply: Reply) -> Any:
    prompt, output, cached = reply.usage.input + reply.usage.cached, reply.usage.output, reply.usage.cached
    details = {"prompt_tokens_details": {"cached_tokens": cached}} if cached else {}
    return {"prompt_tokens": prompt, "completion_tokens": output, "total_tokens": prompt + output, **details}


def whole(reply: Reply) -> Any:
    message = {"role": "assistant", "content": reply.text, **({"tool_calls": _calls(reply)} if reply.calls else {})}
    message |= {"reasoning_content": reply.reasoning} if reply.reasoning else {}
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(reply)}
    return {**ENVELOPE, "object": "chat.completion", "choices": [choice], "usage": _usage(reply)}


def _chunk(delta: Any, finish_reason: str | None = None, **fields: Any) -> bytes:
    choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
    return server_event({**ENVELOPE, "object": "chat.completion.chunk", "choices": [choice], **fields})


def stream(reply: Reply) -> tuple[bytes, bytes]:
    deltas: list[Any] = [{"reasoning_content": piece} for piece in reply.deltas(reply.reasoning)]
    deltas += [{"content": piece} for piece in reply.deltas(reply.text) or [""]]
    deltas[0]["role"] = "assistant"
    for index, call in enumerate(_calls(reply)):
        first, *rest = reply.deltas(call["function"]["arguments"])
        parts = [call | {"function": call["function"] | {"arguments": first}}]
        parts += [{"function": {"arguments": piece}} for piece in rest]
        deltas += [{"tool_calls": [{"index": index, **part}]} for part in parts]
    ending = _chunk({}, _finish_reason(reply), usage=_usage(reply)) + b"data: [DONE]\n\n"
    return b"".join(map(_chunk, deltas)), ending


def error(status: int, message: str) -> Any:
    return {"error": {"message": message, "type": "invalid_request_error" if status < 500 else "server_error"}}
