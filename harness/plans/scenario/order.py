"""Find a step that cannot work where it stands, without a host."""

from collections.abc import Sequence
from dataclasses import dataclass

from harness.steps.engine import EngineTurn
from harness.steps.expect import ExpectStep
from harness.steps.host import Kill, Restart
from harness.steps.life_cycle import Stop
from harness.steps.page import Download, Open, Page, Pick, Send
from harness.steps.session import Cancel, New, Prompt, TurnStep, Use
from harness.steps.step import Step
from harness.steps.tools import CallTool, Offers
from harness.system.spelling import suggest


class Misplaced(Exception):
    def __init__(self, index: int, message: str) -> None:
        super().__init__(message)
        self.index = index


@dataclass
class _Session:
    turns: int = 0
    stalled: bool = False


def check_order(steps: Sequence[Step]) -> None:
    walk = _Walk()
    for index, step in enumerate(steps):
        if problem := walk.problem_with(step):
            raise Misplaced(index, problem)
        walk.take(step)


class _Walk:
    def __init__(self) -> None:
        self.named: dict[str, _Session] = {}
        self.current: _Session | None = None
        self.on_screen: _Session | None = None
        self.stalled: list[_Session] = []

    def problem_with(self, step: Step) -> str:
        expect = step.expect if isinstance(step, ExpectStep) else None
        in_page = step.needs == "page" or (isinstance(step, EngineTurn) and step.in_page)
        if not self.on_screen and (in_page or (expect and expect.needs_page)):
            return "no page is open here. Add `- page` before this step; a restart or kill closes the page."
        of_a_session = expect and (expect.turns_needed or expect.preset or expect.log or expect.kept)
        if not self.current and (step.needs == "session" or of_a_session):
            return "there is no session yet. Add `- new: standard` before this step."
        session = (self.on_screen if isinstance(step, Send) else self.current) or _Session()
        match step:
            case New(name=name) if name in self.named:
                return f"an earlier session is named {name!r} too. Choose another name."
            case Use(use=name) | Open(open=name) if name not in self.named:
                hint = suggest(name, list(self.named)) if self.named else "Give an earlier `new` step a `name`."
                return f"no session is named {name!r}. {hint}"
            case Cancel() if not session.stalled:
                return "no turn is running here. End the replies of the prompt before with `{stall: ...}`."
            case TurnStep() if session.stalled:
                return "the turn before is stalled. Add `- cancel`, `- restart` or `- kill` before this step."
            case Send() if step.stalls:
                return "`send` waits for the turn's end, so it cannot stall. Use `prompt`."
            case Prompt() if step.stalls and "ends" in step.model_fields_set:
                return "a turn that stalls does not end in this step. Remove `ends`."
        if expect and expect.turns_needed > session.turns:
            needed = "a turn that has ended" if expect.turns_needed == 1 else "two turns that have ended, to compare,"
            return f"this needs {needed} in the session. Add a `prompt` before this step."
        return ""

    def take(self, step: Step) -> None:
        match step:
            case New():
                self.current = _Session()
                if step.name:
                    self.named[step.name] = self.current
            case Offers() | CallTool(any_answer=False):
                self.current = _Session(turns=1)
            case Use():
                self.current = self.named[step.use]
            case Page():
                self.on_screen = _Session()
            case Open():
                self.on_screen = self.named[step.open]
            case Restart() | Kill() | Stop():
                self.on_screen = None
                while self.stalled:
                    self.stalled.pop().stalled = False
        if isinstance(step, Page | Pick | Send | Open | Download):
            self.current = self.on_screen
        if self.current and isinstance(step, TurnStep | Cancel):
            self.current.stalled = isinstance(step, TurnStep) and step.stalls
            self.current.turns += not self.current.stalled
            self.stalled += [self.current] * self.current.stalled
