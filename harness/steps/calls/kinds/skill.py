"""Skills, whose instructions are loaded when they are asked for."""

from typing import TYPE_CHECKING

from harness.drivers.exercise.patience import patiently
from harness.drivers.host import observer
from harness.evidence.calls import Answer, Input
from harness.steps.calls.kinds.kind import CalledKind

if TYPE_CHECKING:
    from harness.steps.calls.caller import Caller


class SkillKind(CalledKind):
    is_repeated = False

    async def send(self, caller: "Caller", given: Input) -> Answer:
        session, before = await caller.sessions.of(given.preset), len(observer.thrown(caller.rig))
        question = observer.ask(caller.rig, "skill", dict[str, str], session=session.id, name=given.name)
        loaded = await patiently(caller.rig, question, "skill provider") or {"text": ""}
        if "error" in loaded:
            # Unless the provider threw it, the host has refused what the provider gave.
            is_own = any(error.fate == "escaped" for error in observer.thrown(caller.rig, before))
            return Answer(outcome="refused" if is_own else "unusable", text=loaded["error"])
        if not loaded["text"].strip():
            return Answer(outcome="unusable", text="the host finds no such skill, or it is empty")
        return Answer(text=loaded["text"])

    def shown(self, given: Input) -> str:
        return f"load the skill {given.name}"
