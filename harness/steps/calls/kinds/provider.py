"""Model providers, which answer a turn."""

import asyncio
from typing import TYPE_CHECKING, Any

from harness.drivers.exercise.patience import WAITING_SECONDS
from harness.drivers.host import observer
from harness.drivers.host.presets import main_preset
from harness.drivers.host.session import Session
from harness.evidence.calls import Answer, Input
from harness.steps.calls.kinds.kind import CalledKind
from harness.system.errors import RpcError

if TYPE_CHECKING:
    from harness.steps.calls.caller import Caller


class ProviderKind(CalledKind):
    is_repeated = False

    async def send(self, caller: "Caller", given: Input) -> Answer:
        """In a session of its own. The choice also becomes the default for new sessions, so it is taken back."""
        rig = caller.rig
        before = await observer.ask(rig, "defaultModel", dict[str, Any])
        models = await observer.ask(rig, "models", list[str], name=given.name)
        if not models or not before:
            return Answer(outcome="refused", text="it lists no model")
        session = await rig.session(given.preset or await main_preset(rig))
        try:
            await _select(session, {"provider": given.name, "model": models[0]})
        except RpcError as error:
            return Answer(outcome="refused", text=error.reason)
        try:
            ended = asyncio.ensure_future((await session.prompt("Say hello", optional=True, approve=True)).ended())
            # The host tries a provider that it cannot reach again and again.
            if not (await asyncio.wait([ended], timeout=WAITING_SECONDS / (5 if given.condition else 1)))[0]:
                await session.cancel()
            logged = (await ended).logged
        finally:
            if rig.running:
                await _select(session, before)
        if logged.ending != "completed":
            return Answer(outcome="refused", text=logged.error or "it had not answered when cancelled")
        return Answer(text=logged.text)

    def shown(self, given: Input) -> str:
        return f"a turn on the provider {given.name}"


async def _select(session: Session, selection: dict[str, Any]) -> None:
    await session.instance.rpc("session/selectModel", {"request": {"sessionId": session.id, **selection}})
