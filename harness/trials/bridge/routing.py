"""Sessions of each kind, and who must answer them."""

from collections.abc import Iterator, Sequence

from harness.run.plan import Stage
from harness.steps.host import Restart
from harness.steps.session import New, Switch, Use
from harness.steps.step import Step
from harness.trials.bridge.carried.lifetime import NotReplayed
from harness.trials.bridge.keys import BridgeKeys
from harness.trials.bridge.steps import ReadNonce, SameEngineSession, Stored

ROUTING, RESUMING = "routing.engine", "resume.engine"
BY_ENGINE, BY_HOST = ReadNonce(read_nonce="engine"), ReadNonce(read_nonce="host")
RESTART = Restart(reports_as=RESUMING)


def session(preset: str | None, name: str | None = None, *, switched_from: str | None = None) -> list[Step]:
    """The page's picker, too, gives a blank session its preset by a switch."""
    made = New(new=switched_from or preset, name=name, reports_as=ROUTING)
    return [made, Switch(switch=preset, reports_as=ROUTING)] if switched_from and preset else [made]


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
