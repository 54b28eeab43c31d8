"""An ACP client for one engine process, on the SDK's low-level connection. The tap does the recording."""

import asyncio
import contextlib
import json
from pathlib import Path
from typing import Any, Self

from acp import RequestError
from acp.connection import Connection

from harness.drivers.acp.engine import Engine
from harness.drivers.acp.forms import approving_value
from harness.evidence.acp import dig, items
from harness.system.errors import Halt
from harness.system.isolation import isolated_env
from harness.system.process import Process

SHOWN_LINES = 15
EXIT_SECONDS = 5


class Refused(Halt):
    """The engine answered a request with an error."""

    def __init__(self, check: str, method: str, error: RequestError) -> None:
        self.code = error.code
        self.words = f"{error} {json.dumps(error.data, ensure_ascii=False) if error.data else ''}".strip()[:1000]
        super().__init__(check, f"the engine refused {method} ({self.code}): {self.words}", blame="engine")


class _Pipes:
    """Passes over what is not JSON-RPC. The SDK's own transport would answer it, and so disturb the engine."""

    def __init__(self, process: Process) -> None:
        assert process.streams.stdin
        assert process.streams.stdout
        self._writer, self._reader = process.streams.stdin, process.streams.stdout

    async def send(self, message: dict[str, Any]) -> None:
        self._writer.write(json.dumps(message).encode() + b"\n")
        await self._writer.drain()

    async def receive(self) -> dict[str, Any] | None:
        while not self._reader.at_eof():
            with contextlib.suppress(ValueError, RecursionError):
                if dig(message := json.loads(await self._reader.readline()), "jsonrpc"):
                    # The SDK takes an error for an object.
                    error = message.get("error", {})
                    return dict(message) if isinstance(error, dict) else {**message, "error": {"message": str(error)}}
        return None

    async def close(self) -> None:
        self._writer.close()


class Client:
    """While `approves` is true it grants each request for permission, once; otherwise it refuses them."""

    def __init__(self, engine: Engine, process: Process) -> None:
        self.process = process
        self.approves = True
        self.timed_out = False
        # If set, it is the text of every file and the output of every terminal. Nothing is read or run.
        self.lent = ""
        self._engine = engine
        self._connection = Connection(self._serve, _Pipes(process))

    @classmethod
    async def start(cls, engine: Engine, cwd: Path) -> Self:
        env = isolated_env(engine.home, engine.folder / "tmp")
        return cls(engine, await Process.start([engine.command, *engine.args], env=env, cwd=cwd, pipes=True))

    @property
    def running(self) -> bool:
        return self.process.returncode is None

    async def request(self, method: str, params: dict[str, Any], *, check: str, seconds: float) -> Any:
        """Give the result. If the engine refuses, exits or runs out of time, `check` fails."""
        try:
            async with asyncio.timeout(seconds):
                return await self._connection.send_request(method, params)
        except RequestError as error:
            raise Refused(check, method, error) from None
        except TimeoutError:
            self.timed_out = True
            problem = f"the engine did not answer {method} within {seconds:g} s"
        except ConnectionError:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self.process.exited(), EXIT_SECONDS)
            problem = f"the engine exited with code {self.process.returncode} before it answered {method}"
        # Ending it also brings out a last line that it never finished, such as a question.
        await self.stop()
        raise Halt(check, f"{problem}\n{self.printed()}", blame="engine")

    async def notify(self, method: str, params: dict[str, Any]) -> None:
        # If the engine has gone, the request that is waiting for it says so.
        with contextlib.suppress(ConnectionError):
            await self._connection.send_notification(method, params)

    def printed(self) -> str:
        own = [frame for frame in self._engine.frames if frame.event == "junk" and frame.sender == "engine"]
        stdout = "\n".join(frame.text[:500] for frame in own[-SHOWN_LINES:])
        parts = {"stdout": stdout, "stderr": self.process.tail(SHOWN_LINES)}
        return (
            "\n".join(f"On {name} it printed:\n{text}" for name, text in parts.items() if text) or "It printed nothing."
        )

    async def stop(self) -> None:
        try:
            await self.process.stop()
        finally:
            await self._connection.close()

    async def _serve(self, method: str, params: Any, is_notification: bool) -> Any:
        if is_notification:
            return None
        if method == "session/request_permission":
            return {"outcome": self._pick_option(items(params, "options"))}
        if method == "elicitation/create":
            return self._fill_form(dig(params, "requestedSchema", "properties"))
        if self.lent and method in (answers := _lent_answers(self.lent)):
            return answers[method]
        raise RequestError.method_not_found(method)

    def _pick_option(self, options: list[Any]) -> dict[str, Any]:
        """Never a lasting choice, which an engine would write into its config."""
        kind = "allow_once" if self.approves else "reject_once"
        option = next((option for option in options if dig(option, "kind") == kind), None)
        return {"outcome": "selected", "optionId": option.get("optionId")} if option else {"outcome": "cancelled"}

    def _fill_form(self, fields: Any) -> dict[str, Any]:
        """omp asks for permission with a form of one choice, whose first value approves."""
        if not self.approves or not isinstance(fields, dict):
            return {"action": "decline"}
        return {"action": "accept", "content": {name: approving_value(field) for name, field in fields.items()}}


def _lent_answers(text: str) -> dict[str, Any]:
    return {
        "fs/read_text_file": {"content": text},
        "terminal/create": {"terminalId": "lent"},
        "terminal/output": {"output": text, "truncated": False, "exitStatus": {"exitCode": 0}},
        "terminal/wait_for_exit": {"exitCode": 0},
        "terminal/kill": {},
        "terminal/release": {},
    }
