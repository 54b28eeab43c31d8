"""The engine, not the native loop, answers a session with the bridge's preset. This works on any bridge."""

from functools import partial

from harness.plans.bridge.account import Account
from harness.plans.bridge.subject import Subject
from harness.plans.scenario.saving import host_keys
from harness.run.plan import Plan, Stage
from harness.steps.engine import ReadNonce, SameEngineSession, Stored
from harness.steps.host import Restart
from harness.steps.session import New, Switch, Use
from harness.steps.step import Step

ROUTING, RESUMING = "routing.engine", "resume.engine"
BY_ENGINE, BY_HOST = ReadNonce(read_nonce="engine"), ReadNonce(read_nonce="host")
RESTART = Restart(reports_as=RESUMING)


def plan_for(subject: Subject, stages: list[Stage]) -> Plan:
    return Plan(
        profile=subject.profile,
        plugin=subject.plugin,
        stages=stages,
        shared=True,
        host_keys=host_keys(subject.settings, subject.profile, subject.plugin),
        explain=partial(Account, subject.keys),
    )


def session(preset: str | None, name: str | None = None, *, switched_from: str | None = None) -> list[Step]:
    """The page's picker, too, gives a blank session its preset by a switch."""
    made = New(new=switched_from or preset, name=name, reports_as=ROUTING)
    return [made, Switch(switch=preset, reports_as=ROUTING)] if switched_from and preset else [made]


def created(subject: Subject) -> list[Stage]:
    return [Stage("a session created with the preset", [*session(subject.preset), BY_ENGINE, Stored()])]


def switched(subject: Subject) -> list[Stage]:
    steps = [*session(subject.preset, switched_from="standard"), BY_ENGINE, Stored()]
    return [Stage("a blank session switched to the preset", steps)]


def native(subject: Subject) -> list[Stage]:
    return [Stage("a native session stays native", [*session("standard"), BY_HOST, Stored()])]


def resumed(subject: Subject) -> list[Stage]:
    """One restart serves all three kinds of session."""
    first = {
        "native": Stage("a native session", [*session("standard", "native"), BY_HOST]),
        "created": Stage("a created session", [*session(subject.preset, "created"), BY_ENGINE, Stored()]),
        "switched": Stage(
            "a switched session", [*session(subject.preset, "switched", switched_from="standard"), BY_ENGINE, Stored()]
        ),
    }
    restart = Stage("restart the host", [RESTART])
    by_engine: list[Step] = [BY_ENGINE, SameEngineSession()]
    again = [
        Stage(f"the {name} session after a restart", [Use(use=name), *steps, Stored()], [first[name], restart])
        for name, steps in (("created", by_engine), ("switched", by_engine), ("native", [BY_HOST]))
    ]
    return [*first.values(), restart, *again]
