"""What a plugin's routes, RPC methods and MCP server answered."""

from dataclasses import dataclass
from typing import Any

from harness.evidence.model import ModelRequest
from harness.evidence.records import Record
from harness.session_log import LoggedTurn

JOURNAL = "answers"


class RouteAnswer(Record, kw_only=True):
    request: str
    status: int
    body: str


class RpcAnswer(Record, kw_only=True):
    """`error` is the code and message of a refusal."""

    method: str
    value: Any = None
    error: str = ""


class McpAnswer(Record, kw_only=True):
    """`is_error` stands for a result with isError, and for an error of the protocol."""

    tool: str
    arguments: Any
    text: str
    is_error: bool = False


@dataclass(frozen=True)
class Task:
    """An agent task that an MCP client asked for. `nonce` is in the model's reply or error, and nowhere else."""

    prompt: str
    nonce: str
    answer: McpAnswer
    requests: list[ModelRequest]


@dataclass(frozen=True)
class StoredTask:
    """A task's turn in the log on disk."""

    session: str
    turn: LoggedTurn
