"""All that ACP carries, through the bridge. One stage shows that an engine answers at all, and the others need it."""

from typing import get_args

from harness.plans.bridge.subject import Subject
from harness.run.plan import Stage
from harness.steps.logs import Export
from harness.steps.step import Step
from harness.trials.bridge.carried.lifetime import EnginesEnd, LogsIn, NotReplayed, RoughStart, TwoSessions
from harness.trials.bridge.carried.turns import Carries, InTurn
from harness.trials.bridge.routing import BY_ENGINE, session
from harness.trials.bridge.steps import Stored


def in_turns(subject: Subject) -> list[Stage]:
    # It goes on in the first stage's session.
    trials: dict[str, list[Step]] = {"replay": [BY_ENGINE, NotReplayed()]}
    for feature in get_args(InTurn):
        trial = Carries(carries=feature, claimed=feature in subject.keys.has)
        trials[feature] = [*session(subject.preset), trial, Export()]
    trials["two-sessions"] = [TwoSessions(two_sessions=subject.preset)]
    trials["login"] = [LogsIn(logs_in=subject.preset, claimed="login" in subject.keys.has)]
    return _once_answered(subject, trials)


def stop_and_start(subject: Subject) -> list[Stage]:
    """In this order, one restart serves both."""
    return _once_answered(subject, {"shutdown": [EnginesEnd()], "slow-start": [RoughStart(rough_start=subject.preset)]})


def _once_answered(subject: Subject, trials: dict[str, list[Step]]) -> list[Stage]:
    answers = Stage("the engine answers", [*session(subject.preset), BY_ENGINE, Stored()])
    wanted = (feature for feature in trials if feature not in subject.keys.without)
    return [answers, *(Stage(feature, trials[feature], [answers]) for feature in wanted)]
