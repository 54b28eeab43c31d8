"""The Gemini generateContent format."""

import json
from collections.abc import Iterator
from typing import Any

from harness.drivers.llm.answers import Reply
from harness.drivers.llm.wire import server_event
from harness.evidence.model import Message, ModelRequest, ToolCall, ToolSchema

STATUSES = {400: "INVALID_ARGUMENT", 401: "UNAUTHENTICATED", 429: "RESOURCE_EXHAUSTED"}


def handles(path: str) -> bool:
    return path.endswith((":generateContent", ":streamGenerateContent"))


def streams(path: str, body: Any) -> bool:
    return path.endswith(":streamGenerateContent")


def parse(body: Any) -> ModelRequest:
    functions = [function for tool in body.get("tools") or [] for function in tool.get("functionDeclarations", [])]
    return ModelRequest(
        system=_text(body.get("systemInstruction", {}).get("parts", [])),
        schemas=[
            ToolSchema(
                each["name"], each.get("description", ""), each.get("parametersJsonSchema", each.get("parameters"))
            )
            for each in functions
        ],
        messages=[message for content in body["contents"] for message in _split(content)],
    )


def _text(parts: Any) -> str:
    return "\n".join(part["text"] for part in parts if "text" in part and not part.get("thought"))


def _split(content: Any) -> Iterator[Message]:
    parts = content.get("parts", [])
    # Ids are optional in this format, where a call and its result may be paired by name.
    results = [part["functionResponse"] for part in parts if "functionResponse" in part]
    for result in results:
        response = result["response"]
        said = response.get("output", response.get("error", response))
        text = said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)
        yield Message("tool", text, call_id=result.get("id", result["name"]), is_error="error" in response)
    if len(results) < len(parts):
        functions = [part["functionCall"] for part in parts if "functionCall" in part]
        calls = [ToolCall(each["name"], each.get("args", {}), each.get("id", each["name"])) for each in functions]
        role = "assistant" if content.get("role") == "model" else "user"
        yield Message(role, _text(parts), calls, images=sum("inlineData" in part for part in parts))


def _parts(reply: Reply) -> list[Any]:
    """This format never splits a call."""
    thoughts = [{"text": piece, "thought": True} for piece in reply.deltas(reply.reasoning)]
    calls = [{"functionCall": {"id": call.id, "name": call.name, "args": call.arguments}} for call in reply.calls]
    return [*thoughts, *({"text": piece} for piece in reply.deltas(reply.text)), *calls]


def _response(reply: Reply, parts: list[Any], *, last: bool) -> Any:
    prompt, output, cached = reply.usage.input + reply.usage.cached, reply.usage.output, reply.usage.cached
    usage = {"promptTokenCount": prompt, "candidatesTokenCount": output, "totalTokenCount": prompt + output}
    ending = {"finishReason": "MAX_TOKENS" if reply.ending == "max_tokens" else "STOP"} if last else {}
    return {
        "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}, **ending}],
        "usageMetadata": usage | ({"cachedContentTokenCount": cached} if cached else {}),
    }


def whole(reply: Reply) -> Any:
    return _response(reply, _parts(reply), last=True)


def stream(reply: Reply) -> tuple[bytes, bytes]:
    events = [[part] for part in _parts(reply)] if reply.split else [_parts(reply)]
    body = b"".join(server_event(_response(reply, parts, last=False)) for parts in events)
    return body, server_event(_response(reply, [{"text": ""}], last=True))


def error(status: int, message: str) -> Any:
    return {"error": {"code": status, "message": message, "status": STATUSES.get(status, "INTERNAL")}}
