"""One session of a host. It stays usable across restarts."""

import shutil
import uuid
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from harness.drivers.host.images import Images, image_part
from harness.drivers.host.instance import Instance
from harness.drivers.host.turn import PendingTurn, TurnOptions
from harness.drivers.host.uploads import Files, file_part
from harness.drivers.llm.answers import Step
from harness.evidence.export import Export
from harness.evidence.turn import CommandRun, Turn
from harness.session_log import SessionLog, read_lines, read_log
from harness.session_log.values import Row
from harness.system.errors import Halt, RpcError
from harness.system.waiting import until

if TYPE_CHECKING:
    from harness.drivers.host.server import Host


class Session:
    def __init__(self, instance: Instance, id: str) -> None:
        self.instance = instance
        self.id = id
        # The errors of its turns that ended in one.
        self.errors: list[str] = []
        # The host in which a turn began whose end we have not seen.
        self.busy_in: Host | None = None

    @property
    def unfinished(self) -> bool:
        return self.busy_in is self.instance.host

    async def turn(
        self, prompt: str, *steps: Step, images: Images = (), files: Files | None = None, **options: Unpack[TurnOptions]
    ) -> Turn:
        """Send a prompt and wait for its turn to end. With no steps, the model says one new sentence."""
        return await (await self.prompt(prompt, *steps, images=images, files=files, **options)).ended()

    async def prompt(
        self, prompt: str, *steps: Step, images: Images = (), files: Files | None = None, **options: Unpack[TurnOptions]
    ) -> PendingTurn:
        """Send a prompt and return while its turn runs."""
        content, sent = [{"type": "text", "text": prompt}, *map(image_part, images)], str(uuid.uuid4())
        content += [await file_part(self.instance, self.id, *file) for file in (files or {}).items()]
        pending = self._expect_turn(prompt, steps, lambda source: source.get("rpcId") == sent, options)
        request = {"requestId": sent, "sessionId": self.id, "mode": "queue", "content": content}
        await self.instance.rpc("session/prompt", {"request": request}, check="turn.starts")
        return pending

    def await_prompt(self, prompt: str, *steps: Step, **options: Unpack[TurnOptions]) -> PendingTurn:
        """Script a turn that the page is about to start."""
        return self._expect_turn(prompt, steps, lambda source: source.get("kind") == "user", options)

    def _expect_turn(
        self, prompt: str, steps: Sequence[Step], is_source: Callable[[Row], bool], options: TurnOptions
    ) -> PendingTurn:
        self.instance.store.event(f"prompt {self.id}: {prompt[:200]}")
        self.busy_in = self.instance.host
        return PendingTurn(self, prompt, steps, is_source, **options)

    async def commands(self) -> list[str]:
        return [command["name"] for command in await self.instance.rpc("commands/list", {"agentId": self.id})]

    async def command(self, line: str, *steps: Step, images: Images = (), **options: Unpack[TurnOptions]) -> CommandRun:
        """Run a slash command, and wait for the turn that it starts, if any. The steps are for that turn."""
        line = line if line.startswith("/") else f"/{line}"
        pending = self._expect_turn(line, steps, lambda _: True, options)
        arguments = {"agentId": self.id, "line": line, "submittedAttachments": [*map(image_part, images)]}
        try:
            done = await pending.attend(
                self.instance.host.client.rpc("commands/execute", arguments), f"the end of {line}"
            )
            result: Any = done["result"] if done else {"kind": "unknown"}
        except RpcError as error:
            if error.code != "gateway/internal":
                raise
            result = {"kind": "crash", "text": error.reason}
        turn = await pending.ended_if_begun(expected=bool(steps) and result["kind"] == "success")
        return CommandRun(line, result["kind"], result.get("text", ""), turn, pending.user.asked)

    async def compact(self, summary: Step = "They talked.") -> CommandRun:
        """Run /compact, with this answer to the request for a summary. A blank session has nothing to compact."""
        options = {"session": self.id, "purpose": "compaction", "optional": True, "repeats": True}
        script = self.instance.model.script("/compact", summary, **options)
        try:
            return replace(await self.command("/compact"), requests=script.requests)
        finally:
            script.ended = True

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
            copy = cold.home.deep / log.relative_to(self.instance.home.deep)
            copy.parent.mkdir(parents=True)
            shutil.copyfile(log, copy)
            await cold.start()
            reason = await Session(cold, self.id).history_error()
            return reason.replace(str(cold.home.dsh), str(self.instance.home.dsh))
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
