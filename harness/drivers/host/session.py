"""One session of a host. It stays usable across restarts."""

import asyncio
import contextlib
import os
import shutil
import time
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.drivers.host.instance import Instance
from harness.drivers.llm.answers import Step
from harness.drivers.llm.model import FILLER
from harness.drivers.llm.script import Script
from harness.evidence.export import Export
from harness.evidence.model import ModelRequest
from harness.evidence.turn import Turn
from harness.session_log import LoggedTurn, SessionLog, read_lines, read_log
from harness.session_log.turns import Transcript
from harness.session_log.values import Row
from harness.system.errors import Halt, RpcError, Unavailable
from harness.system.waiting import until

if TYPE_CHECKING:
    from harness.drivers.host.server import Host


class Session:
    def __init__(self, instance: Instance, id: str) -> None:
        self.instance = instance
        self.id = id
        # The host in which a turn began whose end we have not seen.
        self.busy_in: Host | None = None

    @property
    def unfinished(self) -> bool:
        return self.busy_in is self.instance.host

    async def turn(self, prompt: str, *steps: Step, optional: bool = False) -> Turn:
        """Send a prompt and wait for its turn to end. With no steps, the model says one new sentence."""
        return await (await self.prompt(prompt, *steps, optional=optional)).ended()

    async def prompt(self, prompt: str, *steps: Step, optional: bool = False) -> "PendingTurn":
        """Send a prompt and return while its turn runs."""
        pending = self.await_prompt(prompt, *steps, optional=optional)
        content = [{"type": "text", "text": prompt}]
        request = {"requestId": str(uuid.uuid4()), "sessionId": self.id, "mode": "queue", "content": content}
        await self.instance.rpc("session/prompt", {"request": request}, check="turn.starts")
        return pending

    def await_prompt(self, prompt: str, *steps: Step, optional: bool = False) -> "PendingTurn":
        """Script a turn that something else is about to start, such as the page."""
        self.instance.store.event(f"prompt {self.id}: {prompt[:200]}")
        self.busy_in = self.instance.host
        options = {"session": self.id, "optional": optional, "repeats": not steps}
        script = self.instance.model.script(prompt, *(steps or [f"Reply {os.urandom(4).hex()}."]), **options)
        return PendingTurn(self, script)

    async def cancel(self) -> None:
        self.instance.store.event(f"cancel {self.id}")
        await self.instance.rpc("session/cancel", {"request": {"sessionId": self.id}})

    async def select_preset(self, preset: str) -> None:
        """Switch a blank session, as the page's picker does."""
        self.instance.store.event(f"switch {self.id} to {preset}")
        await self.instance.rpc(
            "agentPresets/select", {"agentId": self.id, "agentPreset": preset}, check="tools.preset"
        )

    async def preset(self) -> str | None:
        """The preset in force, which the log's header does not follow."""
        try:
            projections = await self.instance.rpc("session/projections", {"request": {"sessionId": self.id}})
        except RpcError as error:
            if error.code != "http-404":
                raise
            # Before 0.2 the host has no such method, and only its list of sessions tells.
            listed = (await self.instance.rpc("session/list", {"_request": {}}))["items"]
            ours: dict[str, Any] = next((item for item in listed if item["sessionId"] == self.id), {})
            projections = ours.get("projections", {"values": {}})
        preset: str | None = projections["values"].get("agentPreset") if projections else None
        return preset

    @property
    def log_path(self) -> Path | None:
        return self.instance.home.log_path(self.id)

    async def flush(self) -> None:
        """The host writes out the rows that it still holds before it answers an export."""
        await self.export_status()

    async def export_status(self) -> int:
        return (await self._request_export("HEAD"))[0]

    async def stored_log(self) -> SessionLog:
        """The log on disk, with all that the session has done so far."""
        if self.instance.running:
            await self.flush()
        if not await until(lambda: self.log_path, 5 * self.instance.running) or not self.log_path:
            raise Halt("log.stored", f"the host stored no log for {self.id}")
        return read_log(self.log_path)

    async def export(self) -> Export:
        """Download the session as the page does, HEAD first. That does not resume it."""
        self.instance.store.event(f"export {self.id}")
        head_status = await self.export_status()
        return await self.describe_export(self.stored_lines(), head_status, *await self._request_export("GET"))

    def stored_lines(self) -> list[bytes]:
        return list(read_lines(path)) if (path := self.log_path) else []

    async def describe_export(self, before: list[bytes], head_status: int, status: int, body: bytes) -> Export:
        """Put the route's answers beside the stored log and, for a refusal, the host's real reason."""
        stored, name = self.stored_lines(), self.log_path.name if self.log_path else ""
        reason = await self._explain_refusal() if status == 500 else ""
        return Export(self.id, head_status, status, body, stored, name, reason, len(before))

    async def history_error(self) -> str:
        """Why the host cannot open the history, or "" if it can. A live session's history comes from memory."""
        request = {"address": {"kind": "session", "sessionId": self.id}, "throughSeq": 0}
        try:
            await self.instance.rpc("session/page", {"request": request})
        except RpcError as error:
            return error.reason
        return ""

    async def _explain_refusal(self) -> str:
        """The reason that the export route hides. Only a host that has to read the log from disk gives it."""
        if reason := await self.history_error():
            return reason
        if not (log := self.log_path):
            return ""
        # The session is live, so show this host a copy that is not.
        cold = Instance(self.instance.build, self.instance.timeouts)
        try:
            copy = cold.home.dsh / log.relative_to(self.instance.home.dsh)
            copy.parent.mkdir(parents=True)
            shutil.copyfile(log, copy)
            await cold.start()
            return (await Session(cold, self.id).history_error()).replace(str(copy), str(log))
        except Halt:
            return ""
        finally:
            await cold.close()
            cold.discard()

    async def _request_export(self, method: str) -> tuple[int, bytes]:
        from harness.drivers.host.client import EXPORT_ROUTE

        query = {"sessionId": self.id, "includeDescendants": "true"}
        response = await self.instance.request(method, EXPORT_ROUTE, params=query)
        return response.status_code, response.content


class PendingTurn:
    def __init__(self, session: Session, script: Script) -> None:
        self.session = session
        self.script = script
        self.started = time.time()
        script.claims = self._claims

    async def reached_last_step(self) -> None:
        """Wait until the model has been asked for the script's last step, such as a stall."""
        instance = self.session.instance
        used_up, ended = asyncio.ensure_future(self.script.used_up.wait()), asyncio.ensure_future(self._follow())
        try:
            either = asyncio.wait([used_up, ended], return_when=asyncio.FIRST_COMPLETED)
            await instance.host.guard(
                either, "turn.ends", f"a model request about {self.script.prompt!r}", instance.timeouts.turn
            )
            if not self.script.used_up.is_set():
                logged = await instance.host.guard(ended, "turn.ends", "the turn's rows", instance.timeouts.turn)
                raise Halt("turn.ends", f"the turn ended ({logged.ending}) before its last step. {logged.error}")
        finally:
            used_up.cancel()
            ended.cancel()
            await asyncio.gather(used_up, ended, return_exceptions=True)

    async def ended(self) -> Turn:
        instance, prompt = self.session.instance, self.script.prompt
        logged = await instance.host.guard(
            self._follow(), "turn.ends", f"the end of the turn {prompt!r}", instance.timeouts.turn
        )
        self.session.busy_in, self.script.ended = None, True
        if not self.script.requests and logged.text == FILLER:
            cause = f"dsh-e2e could not tell which model request was that of {prompt!r}, so its script was not used"
            raise Unavailable("turn.script", cause, "this is a fault of dsh-e2e, not of the plugin. Please report it")
        instance.store.event(f"turn {logged.number} of {self.session.id} ended: {logged.ending}")
        preset = await self.session.preset()
        return Turn(self.session.id, preset, prompt, logged, self.script.requests, self.started, time.time())

    async def _claims(self, request: ModelRequest) -> bool:
        """Whether the turn under way is this one and, for a request without tools, whether its agent has none."""
        transcript, is_new = Transcript(), False
        with contextlib.suppress(Halt):
            client, seconds = self.session.instance.host.client, self.session.instance.timeouts.turn
            for row in await self.session.instance.host.guard(
                client.rows(self.session.id), "turn.ends", "rows", seconds
            ):
                transcript.add(row, row["seq"] + 2)
                is_new = self._is_new(row) if row["type"] == "turn/start" else is_new and row["type"] != "turn/end"
        return is_new and (bool(request.schemas) or transcript.turns()[-1].tools == ())

    def _is_new(self, row: Row) -> bool:
        return bool(row["time"] >= int(self.started * 1000))

    async def _follow(self) -> LoggedTurn:
        transcript, is_new = Transcript(), False
        async with contextlib.aclosing(self.session.instance.host.client.follow(self.session.id)) as rows:
            async for row in (row async for batch in rows for row in batch):
                transcript.add(row, row["seq"] + 2)
                # After a kill, the first turn to end is the old one, which the host closes on resume.
                if row["type"] == "turn/start":
                    is_new = self._is_new(row)
                elif row["type"] == "turn/end" and is_new and self._is_ours(turn := transcript.turns()[-1]):
                    return turn
        raise ConnectionError("the host closed the session's stream")

    def _is_ours(self, turn: LoggedTurn) -> bool:
        """A turn may fail before its prompt is logged, and a plugin may rewrite the prompt."""
        if any(self.script.prompt in text for text in turn.prompts):
            return True
        return bool(self.script.requests) or turn.text == FILLER or (not turn.prompts and turn.ending != "completed")
