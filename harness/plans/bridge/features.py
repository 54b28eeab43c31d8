"""What a bridge's preset brings with it, what switching it does, and how a turn that is cut short ends."""

from harness.plans.bridge.routing import BY_ENGINE, BY_HOST, ROUTING, session
from harness.plans.bridge.subject import Subject
from harness.run.plan import Stage
from harness.steps.engine import Endless, EngineChanged, EngineCommands, Misbehave, Mounted, ReadNonce, Stored
from harness.steps.page import Page, Pick
from harness.steps.step import Step


def tools(subject: Subject) -> list[Stage]:
    return [Stage("the preset has the host's tools", [*session(subject.preset), Mounted(mounted=subject.keys.tools)])]


def second_engine(subject: Subject) -> list[Stage]:
    first, second = subject.preset, subject.keys.second_preset
    steps = [
        *(*session(first, "first"), BY_ENGINE, *session(second, "second"), BY_ENGINE),
        *(
            *session(second, switched_from=first),
            BY_ENGINE,
            EngineChanged(engine_changed=("first", "second")),
            Stored(),
        ),
    ]
    return [Stage("a switch to a second engine", steps)]


def back_to_native(subject: Subject) -> list[Stage]:
    steps = [*session("standard", switched_from=subject.preset), BY_HOST, Stored()]
    return [Stage("a switch back to the native loop", steps)]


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
    steps = [*session(subject.preset), Misbehave(misbehave=["dies"]), Endless(endless="error"), Stored()]
    died = Stage("the engine's death", steps)
    return [died, Stage("the turn after the engine died", [Misbehave(misbehave=[]), BY_ENGINE, Stored()], [died])]


def picked(subject: Subject) -> list[Step]:
    """The page, with a turn that the engine has answered under the preset of its picker."""
    return [Page(), Pick(pick=subject.preset, reports_as=ROUTING), ReadNonce(read_nonce="engine", in_page=True)]


def death_in_the_page(subject: Subject) -> list[Stage]:
    steps = [*picked(subject), Misbehave(misbehave=["dies"]), Endless(endless="error", in_page=True)]
    return [Stage("the picked preset reaches the engine, and its death shows", steps)]
