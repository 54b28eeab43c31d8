"""Build a log in format 4 by hand."""

import json
from typing import Any

from harness.session_log import SessionLog
from harness.session_log.values import Row

START = 1_790_000_000_000
ROUTE = {"provider": "example", "model": "example-1"}


def text_block(text: str) -> Row:
    return {"type": "text", "text": text}


class LogBuilder:
    """Each method appends rows, and those that append one row return its seq."""

    def __init__(self, session_id: str = "built", *, preset: str = "standard", cwd: str = "/project") -> None:
        self.header: Row = {"type": "session", "version": 4, "id": session_id, "createdAt": START, "cwd": cwd}
        self.header |= {"isSeeded": False, "delegationDepth": 0, "agentPreset": preset}
        self.rows: list[Row] = []
        self.seq = 0
        self.at = {"turn": 0, "step": 0}

    def log(self) -> SessionLog:
        return SessionLog.from_rows(self.header, self.rows)

    def add(self, row_type: str, data: Any, **envelope: Any) -> int:
        self.rows.append({"type": row_type, "seq": self.seq, "time": START + self.seq, "data": data, **envelope})
        self.seq += 1
        return self.seq - 1

    def message(self, role: str, source: Row, *content: Row) -> Row:
        return {"id": f"message-{self.seq}", "role": role, "source": source, "content": list(content)}

    def turn(self, prompt: str, reply: str, *calls: tuple[str, Row, str]) -> None:
        """A whole turn. Each call is a tool's name, its arguments and its result."""
        self.start_turn(prompt)
        for name, arguments, result in calls:
            self.result(self.call(name, arguments), result)
            self.next_step()
        self.assistant(text_block(reply))
        self.end_turn()

    def start_turn(self, prompt: str) -> int:
        """Returns the seq of the prompt."""
        self.at = {"turn": self.at["turn"] + 1, "step": 1}
        self.add("turn/start", {"turn": self.at["turn"]})
        self.add("step/start", dict(self.at))
        if self.at["turn"] == 1:
            self.system("Be brief.", surfaceOp="append")
        return self.user(text_block(prompt))

    def next_step(self) -> None:
        self.add("step/end", dict(self.at))
        self.at["step"] += 1
        self.add("step/start", dict(self.at))

    def end_turn(self, kind: str = "completed", **details: Any) -> None:
        self.add("step/end", dict(self.at))
        self.add("turn/end", {"turn": self.at["turn"], "reason": {"kind": kind, **details}})

    def system(self, text: str, **envelope: Any) -> int:
        message = self.message("system", {"kind": "system-prompt"}, text_block(text))
        return self.add("system/message", {**self.at, "message": message}, **envelope)

    def user(self, *content: Row, source: Row | None = None) -> int:
        return self.add("user/message", self.message("user", source or {"kind": "user"}, *content), surfaceOp="append")

    def request(self, *tools: str) -> int:
        offered = [{"name": name, "description": name, "parameters": {"type": "object"}} for name in tools]
        return self.add("request/header", {"header": {"config": dict(ROUTE), "tools": offered}, "reason": "initial"})

    def assistant(self, *content: Row) -> int:
        message = self.message("assistant", {"kind": "model", **ROUTE}, *content)
        return self.add("assistant/message", {**self.at, "message": message, "stream": []}, surfaceOp="append")

    def call(self, name: str, arguments: Row, *, started: bool = True) -> str:
        """Returns the call's id."""
        call_id, details = f"call-{self.seq}", {"name": name, "arguments": json.dumps(arguments, ensure_ascii=False)}
        self.assistant({"type": "tool-call", "id": call_id, **details})
        if started:
            self.add("tool/call", {**self.at, "callId": call_id, **details})
        return call_id

    def result(self, call_id: str, text: str, *, error: Row | None = None, **fields: Any) -> int:
        message = self.message("tool", {"kind": "tool", "callId": call_id}, text_block(text))
        message |= {"toolCallId": call_id, "isError": error is not None, **fields}
        data = {**self.at, "message": message} | ({"error": error} if error else {})
        return self.add("tool/result", data, surfaceOp="append")
