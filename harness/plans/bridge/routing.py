"""The engine, not the native loop, answers a session with the bridge's preset. This works on any bridge."""

from functools import partial

from harness.plans.bridge.account import Account
from harness.plans.bridge.subject import Subject
from harness.plans.scenario.saving import host_keys
from harness.run.plan import Plan, Stage
from harness.trials.bridge.routing import BY_ENGINE, BY_HOST, RESTART, AcrossRestart, session
from harness.trials.bridge.steps import Stored


def plan_for(subject: Subject, stages: list[Stage]) -> Plan:
    return Plan(
        profile=subject.profile,
        plugin=subject.plugin,
        stages=stages,
        shared=True,
        host_keys=host_keys(subject.settings, subject.profile, subject.plugin),
        explain=partial(Account, subject.keys),
    )


def created(subject: Subject) -> list[Stage]:
    return [Stage("a session created with the preset", [*session(subject.preset), BY_ENGINE, Stored()])]


def switched(subject: Subject) -> list[Stage]:
    """The first stage tells a fault of the picker from a bridge that answers no session at all."""
    control = Stage("a session created with the preset", [*session(subject.preset), BY_ENGINE])
    steps = [*session(subject.preset, switched_from="standard"), BY_ENGINE, Stored()]
    return [control, Stage("a blank session switched to the preset", steps, [control])]


def native(subject: Subject) -> list[Stage]:
    return [Stage("a native session stays native", [*session("standard"), BY_HOST, Stored()])]


def resumed(subject: Subject) -> list[Stage]:
    sessions, restart = AcrossRestart(subject.keys), Stage("restart the host", [RESTART])
    return [*sessions.before(), restart, *sessions.after(restart)]
