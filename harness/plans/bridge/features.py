"""What a bridge's preset brings with it, what switching it does, and how a turn that is cut short ends."""

from harness.plans.bridge.routing import switched
from harness.plans.bridge.subject import Subject
from harness.run.plan import Stage
from harness.steps.engine import Misbehave
from harness.steps.page import Open, Page, Pick
from harness.steps.step import Step
from harness.trials.bridge.carried.lifetime import NotReplayed, Revived
from harness.trials.bridge.routing import BY_ENGINE, BY_HOST, ROUTING, session
from harness.trials.bridge.steps import Endless, EngineChanged, EngineCommands, Mounted, ReadNonce, Stored

SHOWN = Open(open="shown")


def tools(subject: Subject) -> list[Stage]:
    return [Stage("the preset has the host's tools", [*session(subject.preset), Mounted(mounted=subject.keys.tools)])]


def second_engine(subject: Subject) -> list[Stage]:
    first, second = subject.preset, subject.keys.second_preset
    controls = [*session(first, "first"), BY_ENGINE, *session(second, "second"), BY_ENGINE]
    switch = [*session(second, switched_from=first), BY_ENGINE, EngineChanged(engine_changed=("first", "second"))]
    return _after_a_switch(subject, "a switch to a second engine", [*controls, *switch, Stored()])


def back_to_native(subject: Subject) -> list[Stage]:
    steps = [*session("standard", switched_from=subject.preset), BY_HOST, Stored()]
    return _after_a_switch(subject, "a switch back to the native loop", steps)


def _after_a_switch(subject: Subject, title: str, steps: list[Step]) -> list[Stage]:
    """A bridge that ignores the picker fails every kind of switch, which is one finding."""
    plain = switched(subject)
    return [*plain, Stage(title, steps, plain)]


def commands(subject: Subject) -> list[Stage]:
    route = f"/multi-acp/engines/{subject.preset.removeprefix('acp-')}/commands"
    served = EngineCommands(engine_commands=route, promised=bool(subject.keys.contract))
    return [Stage("the engine's commands are captured", [*session(subject.preset), BY_ENGINE, served])]


def cancel(subject: Subject) -> list[Stage]:
    cancelled = Stage("a cancel", [*session(subject.preset), Endless(endless="cancel"), Stored()])
    return [cancelled, Stage("the turn after the cancel", [BY_ENGINE, Stored()], [cancelled])]


def timeout(subject: Subject) -> list[Stage]:
    return [Stage("a prompt's timeout", [*session(subject.keys.timeout_preset), Endless(endless="error"), Stored()])]


def death(subject: Subject) -> list[Stage]:
    dying = [Misbehave(misbehave=["dies"]), Endless(endless="error"), Stored()]
    died = Stage("the engine's death", [*session(subject.preset), BY_ENGINE, *dying])
    looks = [Stored()] if "replay" in subject.keys.without else [Stored(), NotReplayed()]
    revived = Stage("the turn after the engine died", [Misbehave(misbehave=[]), Revived(), *looks], [died])
    return [died] if "revival" in subject.keys.without else [died, revived]


def with_page(subject: Subject) -> list[Step]:
    """`SHOWN` then opens a session that the engine answers. That needs no picker, whose faults would block the rest."""
    return [*session(subject.preset, "shown"), BY_ENGINE, Page()]


def picker_and_death(subject: Subject) -> list[Stage]:
    page = Stage("load the page", with_page(subject))
    picking = [Pick(pick=subject.preset, reports_as=ROUTING), ReadNonce(read_nonce="engine", in_page=True)]
    dying = [SHOWN, Misbehave(misbehave=["dies"]), Endless(endless="error", in_page=True)]
    return [
        page,
        Stage("the picked preset reaches the engine", picking, [page]),
        Stage("the engine's death shows", dying, [page]),
    ]
