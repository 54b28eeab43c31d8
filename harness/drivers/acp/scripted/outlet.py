"""A session's way to its client."""

from dataclasses import dataclass

from harness.drivers.acp.scripted.faults import active
from harness.drivers.acp.scripted.peer import Json, Peer


@dataclass(frozen=True)
class Outlet:
    """`capabilities` are those that the client advertised in `initialize`."""

    peer: Peer
    session: str
    capabilities: Json

    def update(self, kind: str, /, **fields: object) -> None:
        if kind == "plan" and active("empty-plans"):
            fields["entries"] = []
        if not (kind.startswith("tool_call") and active("hides-calls")):
            params = {"sessionId": self.session, "update": {"sessionUpdate": kind, **fields}}
            self.peer.send(method="session/update", params=params)

    def say(self, text: str, kind: str = "agent_message_chunk") -> None:
        self.update(kind, content=text_block(text))

    async def request(self, method: str, /, **params: object) -> Json:
        return await self.peer.request(method, {"sessionId": self.session, **params})


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}
