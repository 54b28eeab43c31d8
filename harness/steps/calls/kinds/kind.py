"""What a kind of contribution has to declare."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from harness.drivers.exercise.variations import Knowledge
from harness.evidence.calls import Answer, Call, Input, Origin, as_json
from harness.evidence.contribution import Registered

if TYPE_CHECKING:
    from harness.steps.calls.caller import Caller

LONGEST_INPUT = 400


@dataclass(frozen=True)
class Kind:
    """
    can_be_pinned:     `expect.contributes` may name it
    only_when_called:  it takes no part in a turn unless it is asked for by name
    runs_by_itself:    the host runs it when it sees fit, so all that we can do is to see whether it did
    is_feature:        it is something that a user installs a plugin for
    unused:            why it may not have run
    """

    UNKNOWN: ClassVar[str] = "dsh-e2e cannot use such a thing"

    name: str
    can_be_pinned: bool = False
    only_when_called: bool = False
    runs_by_itself: bool = False
    is_shown_to_model: bool = False
    is_feature: bool = True
    is_listed: bool = True
    unused: str = "the check did not get to it"


class CalledKind(Kind):
    """One that we can call. Only `send` is needed for one that takes no input."""

    # Whether it is worth calling again when the plugin's data, settings or process have changed.
    is_repeated: ClassVar[bool] = True

    async def send(self, caller: "Caller", given: Input) -> Answer:
        """`given` has its placeholders filled in. May raise Overdue."""
        raise NotImplementedError

    def first_inputs(self, target: Registered, knowledge: Knowledge) -> Iterator[Input]:
        """Made lazily, so that each may use an id from the answers so far."""
        yield Input(kind=self.name, name=target.name)

    def least_inputs(self, target: Registered, knowledge: Knowledge) -> Iterator[Input]:
        """Those to send while nothing is stored."""
        return iter(())

    def from_sample(self, target: Registered, sample: Any) -> Input | None:
        return None

    def around(self, target: Registered, call: Call, knowledge: Knowledge) -> Iterator[Input]:
        """What is worth sending after an input has entered new code."""
        return iter(())

    def with_room(self, target: Registered, given: Input) -> Input:
        """With one more made-up value, where an input can go on."""
        return given

    def placing(self, target: Registered, given: Input, at: str, value: Any, origin: Origin) -> Iterator[Input]:
        yield given.putting(at, value, origin)

    def admits(self, target: Registered, given: Input) -> bool:
        """Whether a varied input is still legitimate."""
        return True

    def is_needless(self, given: Input, earlier: Sequence[Call]) -> bool:
        """Whether the `earlier` calls of its contribution show that this variation would enter nothing new."""
        return False

    def shown(self, given: Input) -> str:
        return f"{self.name} {given.name}"

    def authored(self, given: Input) -> dict[str, Any]:
        """The step of a scenario that makes this call, and has it judged."""
        return {"exercise": self.name, "names": [given.name]}


def shown(value: Any) -> str:
    text = value if isinstance(value, str) else as_json(value)
    return text if len(text) <= LONGEST_INPUT else f"{text[:LONGEST_INPUT]}…"
