"""RPC methods, whose arguments have a schema, and RPC channels, which take any endpoint and payload below a prefix."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from harness.drivers.exercise import http
from harness.drivers.exercise.patience import patiently
from harness.drivers.exercise.variations import Knowledge
from harness.drivers.host.rpc import rpc_envelope
from harness.evidence.calls import Answer, Call, Input, Origin
from harness.evidence.contribution import Registered
from harness.steps.calls.kinds.by_schema import KindWithSchema
from harness.steps.calls.kinds.kind import shown
from harness.steps.calls.kinds.route import UNKNOWN_TAIL, below, located
from harness.system import pointers

if TYPE_CHECKING:
    from harness.steps.calls.caller import Caller

# The gateway's code for an answer that breaks the method's schema.
INVALID_RESULT = "gateway/result-invalid"


class RpcKind(KindWithSchema):
    async def send(self, caller: "Caller", given: Input) -> Answer:
        path, envelope = _request(given)
        answer = await patiently(caller.rig, http.send(caller.rig, "POST", path, envelope, headers={}), "rpc")
        with contextlib.suppress(LookupError, TypeError):
            if not (result := answer.value["result"])["ok"]:
                is_invalid = result["error"]["code"] == INVALID_RESULT
                return Answer(outcome="invalid" if is_invalid else "refused", text=str(result["error"]["message"]))
            texts = (text for _, text in pointers.leaves(result.get("value")) if isinstance(text, str))
            return Answer(text="\n".join(texts), value=result.get("value"))
        return answer

    def first_inputs(self, target: Registered, knowledge: Knowledge) -> Iterator[Input]:
        if not target.prefix:
            yield from super().first_inputs(target, knowledge)
            return
        bare = Input(kind=self.name, name=target.name, open_parts=("/body",)).putting("/body", {}, "guess")
        yield bare.putting("/path", below(target.name, UNKNOWN_TAIL), "guess")

    def least_inputs(self, target: Registered, knowledge: Knowledge) -> Iterator[Input]:
        return iter(()) if target.prefix else super().least_inputs(target, knowledge)

    def around(self, target: Registered, call: Call, knowledge: Knowledge) -> Iterator[Input]:
        return iter(()) if target.prefix else super().around(target, call, knowledge)

    def placing(self, target: Registered, given: Input, at: str, value: Any, origin: Origin) -> Iterator[Input]:
        yield given.putting(at, located(target, str(value), target.name) if at == "/path" else value, origin)

    def admits(self, target: Registered, given: Input) -> bool:
        return target.prefix or super().admits(target, given)

    def shown(self, given: Input) -> str:
        return f"{given.value.get('path', given.name)} {shown(given.value.get('arguments', given.value.get('body')))}"

    def authored(self, given: Input) -> dict[str, Any]:
        if "arguments" in given.value:
            return {"rpc": given.name, "arguments": given.value["arguments"], "any_answer": True}
        path, envelope = _request(given)
        return {"route": path, "method": "POST", "body": envelope | {"rpcId": "1"}, "any_answer": True}


def _request(given: Input) -> tuple[str, dict[str, Any]]:
    if "arguments" in given.value:
        return f"/api/{given.name}", rpc_envelope(given.name, given.value["arguments"])
    path = given.value["path"]
    return path, rpc_envelope(path.removeprefix(f"{given.name}/"), {}) | {"payload": given.value.get("body")}
