"""The engine, not the native loop, answers a session with the bridge's preset. This works on any bridge."""

from collections.abc import Iterator, Sequence
from functools import partial

from harness.plans.bridge.account import Account
from harness.plans.bridge.subject import Subject
from harness.plans.config.bridge import BridgeKeys
from harness.plans.scenario.saving import host_keys
from harness.run.plan import Plan, Stage
from harness.steps.carried.lifetime import NotReplayed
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
    """The first stage tells a fault of the picker from a bridge that answers no session at all."""
    control = Stage("a session created with the preset", [*session(subject.preset), BY_ENGINE])
    steps = [*session(subject.preset, switched_from="standard"), BY_ENGINE, Stored()]
    return [control, Stage("a blank session switched to the preset", steps, [control])]


def native(subject: Subject) -> list[Stage]:
    return [Stage("a native session stays native", [*session("standard"), BY_HOST, Stored()])]


class AcrossRestart:
    """A session of each kind, with a turn before a restart and one after it. One restart serves them all."""

    def __init__(self, keys: BridgeKeys, needs: Sequence[Stage] = ()) -> None:
        self._keys = keys
        made = {
            "native": session("standard", "native"),
            "created": session(keys.preset, "created"),
            "switched": session(keys.preset, "switched", switched_from="standard"),
        }
        self._first: dict[str, Stage] = {}
        for name, steps in made.items():
            needed = [self._first["created"]] if name == "switched" else needs
            self._first[name] = Stage(f"route a {name} session", [*steps, _who_answers(name), Stored()], needed)

    def before(self) -> list[Stage]:
        return list(self._first.values())

    def after(self, restart: Stage) -> Iterator[Stage]:
        """Each look is a stage of its own, so that no fault hides behind another."""
        for name in ("created", "switched", "native"):
            use, title = Use(use=name), f"the {name} session after a restart"
            yield (turn := Stage(f"route {title}", [use, _who_answers(name)], [self._first[name], restart]))
            looks: dict[str, Step] = {"log": Stored()}
            if name != "native":
                looks["memory"] = SameEngineSession()
            if name != "native" and "replay" not in self._keys.without:
                looks["history"] = NotReplayed()
            for what, look in looks.items():
                yield Stage(f"judge the {what} of {title}", [use, look], [turn])


def _who_answers(name: str) -> Step:
    return BY_HOST if name == "native" else BY_ENGINE


def resumed(subject: Subject) -> list[Stage]:
    sessions, restart = AcrossRestart(subject.keys), Stage("restart the host", [RESTART])
    return [*sessions.before(), restart, *sessions.after(restart)]
