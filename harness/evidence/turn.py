"""One prompt and all that came of it."""

from dataclasses import dataclass

from harness.evidence.model import ModelRequest
from harness.session_log import LoggedTurn


@dataclass(frozen=True)
class Turn:
    """`logged` is the host's account. `requests` are those of the host and of any engine, without titles."""

    session: str
    preset: str | None
    prompt: str
    logged: LoggedTurn
    requests: list[ModelRequest]
    started: float
    ended: float

    @property
    def text(self) -> str:
        return self.logged.text

    @property
    def native_requests(self) -> list[ModelRequest]:
        return [request for request in self.requests if request.party == "host"]

    @property
    def tools(self) -> tuple[str, ...] | None:
        """The tools that the host offered its model, or None if it asked no model."""
        return self.native_requests[0].tools if self.native_requests else None
