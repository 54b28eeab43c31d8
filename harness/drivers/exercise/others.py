"""Load a skill, take a turn on a model provider, and make a timer tick."""

import asyncio
from typing import Any

from harness.drivers.exercise.caller import WAITING_SECONDS, Caller
from harness.drivers.host import observer
from harness.drivers.host.session import Session
from harness.evidence.contribution import Attempt, Registered
from harness.system.errors import RpcError


async def load_skill(caller: Caller, session: Session, skill: Registered) -> Attempt:
    attempt = caller.begin(f"load the skill {skill.name}")
    question = observer.ask(caller.rig, "skill", dict[str, Any], session=session.id, name=skill.name)
    answer, overdue = await caller.patiently(question, "skill provider")
    if answer and (answer["refused"] or not answer["text"].strip()):
        is_deliberate = answer["refused"] == "thrown"
        attempt.outcome, attempt.text = "refused" if is_deliberate else "unusable", answer["text"] or "it is empty"
    elif answer:
        attempt.text = answer["text"]
    return caller.finish(attempt, overdue)


async def tick(caller: Caller, timer: Registered) -> Attempt:
    attempt = caller.begin(f"a tick of the timer at {timer.name}")
    thrown, overdue = await caller.patiently(observer.ask(caller.rig, "tick", str, name=timer.name), "timer")
    if thrown:
        attempt.outcome, attempt.text = "refused", thrown
    # Nobody waits for a timer, so one that never ends holds nothing up.
    return caller.finish(attempt, overdue if overdue and overdue.outcome == "waits" else None)


async def use_provider(caller: Caller, provider: Registered, preset: str) -> Attempt:
    """In a session of its own. The choice also becomes the default for new sessions, so it is taken back."""
    rig = caller.rig
    attempt = caller.begin(f"a turn on the provider {provider.name}")
    before = await observer.ask(rig, "defaultModel", dict[str, Any])
    models = await observer.ask(rig, "models", list[str], name=provider.name)
    if not models or not before:
        attempt.outcome, attempt.text = "refused", "it lists no model"
        return caller.finish(attempt)
    session = await rig.session(preset)
    try:
        await _select(session, {"provider": provider.name, "model": models[0]})
    except RpcError as error:
        attempt.outcome, attempt.text = "refused", error.reason
        return caller.finish(attempt)
    try:
        ended = asyncio.ensure_future((await session.prompt("Say hello", optional=True, approve=True)).ended())
        # The host tries a provider that it cannot reach again and again.
        if not (await asyncio.wait([ended], timeout=WAITING_SECONDS))[0]:
            await session.cancel()
        logged = (await ended).logged
    finally:
        if rig.running:
            await _select(session, before)
    attempt.text = logged.text
    if logged.ending != "completed":
        attempt.outcome, attempt.text = "refused", logged.error or "it had not answered when cancelled"
    return caller.finish(attempt)


async def _select(session: Session, selection: dict[str, Any]) -> None:
    await session.instance.rpc("session/selectModel", {"request": {"sessionId": session.id, **selection}})
