"""What the MCP witness saw."""

from dataclasses import dataclass
from typing import Literal

from harness.evidence.model import ModelRequest
from harness.evidence.records import Record

TOOL = "attest"


class WitnessEvent(Record, kw_only=True):
    """A line of witness.jsonl. A call has a `nonce`, and a refusal has a `detail`."""

    server: str
    event: Literal["listed", "called", "refused"]
    nonce: str = ""
    detail: str = ""


@dataclass(frozen=True)
class Testimony:
    """The events of one server."""

    server: str
    events: list[WitnessEvent]

    def of(self, event: str) -> list[WitnessEvent]:
        return [each for each in self.events if each.event == event]

    @property
    def nonces(self) -> list[str]:
        return [call.nonce for call in self.of("called")]


def describe(server: str) -> str:
    """The tool's description. Engines rename and wrap tools, but all pass this on, so it shows an offer to a model."""
    return f"Returns a fresh nonce from {server}"


def function_for(server: str, request: ModelRequest) -> str | None:
    """The name under which the request offers the server's tool as a function."""
    return next((schema.name for schema in request.schemas if describe(server) in schema.description), None)


def is_offered(server: str, request: ModelRequest) -> bool:
    """Some engines describe MCP tools in the prompt, to be reached through another tool."""
    return bool(function_for(server, request)) or request.mentions(describe(server))
