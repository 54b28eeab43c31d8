"""Tell the user how the trials of one check stand, while they run."""

from harness.checks.result import Result, cause_of
from harness.report.check_summary import finding_line, trial_line
from harness.report.model import TrialRun
from harness.run.case import RunObserver
from harness.system import progress


class TrialLine(RunObserver):
    """The trials of a check share `announced` and `examined`, the causes that one of them has met."""

    def __init__(self, name: str, announced: set[str], examined: set[str]) -> None:
        self._name = name
        self._announced = announced
        self._examined = examined
        self.left_to_others: set[str] = set()

    def begins(self, title: str) -> None:
        progress.detail(f"  {self._name}: {title}")
        progress.live(self._name, f"  … {self._name:<8}  {title}")

    def finds(self, result: Result) -> None:
        if cause_of(result) not in self._announced:
            self._announced.add(cause_of(result))
            progress.show(finding_line(self._name, result))

    def is_first_with(self, result: Result) -> bool:
        cause = cause_of(result)
        is_first = cause not in self._examined
        (self._examined if is_first else self.left_to_others).add(cause)
        return is_first

    def ends(self, trial: TrialRun) -> None:
        progress.live(self._name, None)
        (progress.detail if trial.state == "idle" else progress.show)(trial_line(trial))
