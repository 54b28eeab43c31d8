"""One session of a rig's host. It stays usable across restarts."""

import asyncio
import contextlib
import os
import time
import uuid
from pathlib import Path
from typing import TYPE_CHECKING, Any

from harness.errors import Halt, RpcError
from harness.evidence.export import Export
from harness.evidence.session_log import LoggedTurn, SessionLog, read_lines, read_log
from harness.evidence.session_log.turns import Transcript
from harness.evidence.turn import Turn
from harness.llm.script import Script
from harness.llm.steps import Step
from harness.waiting import until

if TYPE_CHECKING:
    from harness.host.server import Host
    from harness.rig import Rig


class Session:
    def __init__(self, rig: "Rig", id: str) -> None:
        self.rig = rig
        self.id = id
        # The host in which a turn began whose end we have not seen.
        self.busy_in: Host | None = None

    @property
    def unfinished(self) -> bool:
        return self.busy_in is self.rig.host

    async def turn(self, prompt: str, *steps: Step, optional: bool = False) -> Turn:
        """Send a prompt and wait for its turn to end. With no steps, the model says one new sentence."""
        return await (await self.prompt(prompt, *steps, optional=optional)).ended()

    async def prompt(self, prompt: str, *steps: Step, optional: bool = False) -> "PendingTurn":
        """Send a prompt and return while its turn runs."""
        pending = self.await_prompt(prompt, *steps, optional=optional)
        content = [{"type": "text", "text": prompt}]
        request = {"requestId": str(uuid.uuid4()), "sessionId": self.id, "mode": "queue", "content": content}
        await self.rig.rpc("session/prompt", {"request": request}, check="turn.starts")
        return pending

    def await_prompt(self, prompt: str, *steps: Step, optional: bool = False) -> "PendingTurn":
        """Script a turn that something else is about to start, such as the page."""
        self.rig.store.event(f"prompt {self.id}: {prompt[:200]}")
        self.busy_in = self.rig.host
        steps = steps or (f"Reply {os.urandom(4).hex()}.",)
        return PendingTurn(self, self.rig.model.script(prompt, *steps, session=self.id, optional=optional))

    async def cancel(self) -> None:
        self.rig.store.event(f"cancel {self.id}")
        await self.rig.rpc("session/cancel", {"request": {"sessionId": self.id}})

    async def select_preset(self, preset: str) -> None:
        """Switch a blank session, as the page's picker does."""
        self.rig.store.event(f"switch {self.id} to {preset}")
        await self.rig.rpc("agentPresets/select", {"agentId": self.id, "agentPreset": preset}, check="tools.preset")

    async def preset(self) -> str | None:
        """The preset in force, which the log's header does not follow."""
        try:
            projections = await self.rig.rpc("session/projections", {"request": {"sessionId": self.id}})
        except RpcError as error:
            if error.code != "http-404":
                raise
            # Before 0.2 the host has no such method, and only its list of sessions tells.
            listed = (await self.rig.rpc("session/list", {"_request": {}}))["items"]
            ours: dict[str, Any] = next((item for item in listed if item["sessionId"] == self.id), {})
            projections = ours.get("projections", {"values": {}})
        preset: str | None = projections["values"].get("agentPreset") if projections else None
        return preset

    @property
    def log_path(self) -> Path | None:
        return self.rig.home.log_path(self.id)

    async def flush(self) -> None:
        """The host writes out the rows that it still holds before it answers an export."""
        await self._request_export("HEAD")

    async def stored_log(self) -> SessionLog:
        """The log on disk, with all that the session has done so far."""
        if self.rig.running:
            await self.flush()
        if not await until(lambda: self.log_path, 5 * self.rig.running) or not self.log_path:
            raise Halt("log.stored", f"the host stored no log for {self.id}")
        return read_log(self.log_path)

    async def export(self) -> Export:
        """Download the session as the page does, HEAD first. That does not resume it."""
        self.rig.store.event(f"export {self.id}")
        head_status, _ = await self._request_export("HEAD")
        return await self.describe_export(self.stored_lines(), head_status, *await self._request_export("GET"))

    def stored_lines(self) -> list[bytes]:
        return list(read_lines(path)) if (path := self.log_path) else []

    async def describe_export(self, before: list[bytes], head_status: int, status: int, body: bytes) -> Export:
        """Put the route's answers beside the stored log and, for a refusal, the host's real reason."""
        stored, name = self.stored_lines(), self.log_path.name if self.log_path else ""
        reason = await self.rig.explain_refusal(self) if status == 500 else ""
        return Export(self.id, head_status, status, body, stored, name, reason, len(before))

    async def history_error(self) -> str:
        """Why the host cannot open the history, or "" if it can. A live session's history comes from memory."""
        request = {"address": {"kind": "session", "sessionId": self.id}, "throughSeq": 0}
        try:
            await self.rig.rpc("session/page", {"request": request})
        except RpcError as error:
            return error.reason
        return ""

    async def _request_export(self, method: str) -> tuple[int, bytes]:
        from harness.host.client import EXPORT_ROUTE

        query = {"sessionId": self.id, "includeDescendants": "true"}
        response = await self.rig.request(method, EXPORT_ROUTE, params=query)
        return response.status_code, response.content


class PendingTurn:
    def __init__(self, session: Session, script: Script) -> None:
        self.session = session
        self.script = script
        self.started = time.time()

    async def reached_last_step(self) -> None:
        """Wait until the model has been asked for the script's last step, such as a stall."""
        rig = self.session.rig
        used_up, ended = asyncio.ensure_future(self.script.used_up.wait()), asyncio.ensure_future(self._follow())
        try:
            either = asyncio.wait([used_up, ended], return_when=asyncio.FIRST_COMPLETED)
            await rig.host.guard(
                either, "turn.ends", f"a model request about {self.script.prompt!r}", rig.timeouts.turn
            )
            if not self.script.used_up.is_set():
                logged = await rig.host.guard(ended, "turn.ends", "the turn's rows", rig.timeouts.turn)
                raise Halt("turn.ends", f"the turn ended ({logged.ending}) before its last step. {logged.error}")
        finally:
            used_up.cancel()
            ended.cancel()
            await asyncio.gather(used_up, ended, return_exceptions=True)

    async def ended(self) -> Turn:
        rig, prompt = self.session.rig, self.script.prompt
        logged = await rig.host.guard(self._follow(), "turn.ends", f"the end of the turn {prompt!r}", rig.timeouts.turn)
        self.session.busy_in = None
        rig.store.event(f"turn {logged.number} of {self.session.id} ended: {logged.ending}")
        preset = await self.session.preset()
        return Turn(self.session.id, preset, prompt, logged, self.script.requests, self.started, time.time())

    async def _follow(self) -> LoggedTurn:
        transcript, is_new = Transcript(), False
        async with contextlib.aclosing(self.session.rig.host.client.follow(self.session.id)) as rows:
            async for row in rows:
                transcript.add(row, row["seq"] + 2)
                # After a kill, the first turn to end is the old one, which the host closes on resume.
                if row["type"] == "turn/start":
                    is_new = row["time"] >= int(self.started * 1000)
                elif row["type"] == "turn/end" and is_new and self._is_ours(turn := transcript.turns()[-1]):
                    return turn
        raise ConnectionError("the host closed the session's stream")

    def _is_ours(self, turn: LoggedTurn) -> bool:
        """A turn may fail before its prompt is logged, and a plugin may rewrite the prompt."""
        if any(self.script.prompt in text for text in turn.prompts):
            return True
        return bool(self.script.requests) or (not turn.prompts and turn.ending != "completed")
