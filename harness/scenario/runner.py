"""Run a scenario file as one test: record each step's results, and say whether its bug still shows."""

import contextlib
import stat
from collections.abc import Iterator
from pathlib import Path

import msgspec
from packaging.version import Version

from harness.checks.result import Result, passed
from harness.checks.scenario import no_longer_reproduces
from harness.drivers.host.builds import Build
from harness.drivers.host.home import write_files
from harness.drivers.rig import Rig
from harness.evidence.records import Defect
from harness.plans.scenario.keys import Bug
from harness.plans.scenario.loading import ScenarioFile
from harness.run.case import Case
from harness.run.dsh import Dsh
from harness.run.pool import Starter
from harness.scenario.player import Player
from harness.scenario.step_keys import Step
from harness.system.errors import Unavailable, UsageError
from harness.system.placeholders import fill


async def run(file: ScenarioFile, start: Starter, build: Build, case: Case) -> None:
    scenario = file.scenario
    if scenario.min_host and Version(build.version) < Version(scenario.min_host):
        case.uses(build)
        cause = f"this scenario cannot run on dsh {build.version}"
        raise Unavailable("scenario.host", cause, f"run it on {scenario.min_host} or later")
    dsh = await start(file.profile, shared=file.shares_host, boot=False)
    player = Player(dsh, file.plugin)
    with contextlib.ExitStack() as stack:
        stack.enter_context(_deadlines(dsh, file))
        # A host that does not start fails the first step, which may declare that.
        failed_boot = await player.boot()
        stack.enter_context(_own_workspace(dsh))
        for step, line in zip(scenario.steps, file.lines, strict=True):
            dsh.store.event(f"{file.path.name}:{line}: {step.verb}")
            results, failed_boot = failed_boot or await player.play(step), []
            if step.cell:
                outcome = "ok" if all(results) else results[-1].message.splitlines()[0].partition(": ")[0][:60]
                case.cell(scenario.title or file.path.stem, *step.cell, outcome)
            _record(dsh, scenario.bug, step, results, f"{file.path.name}:{line}")
        await player.finish()
    if not case.report.checks:
        dsh.record(passed("every step could be taken").named("scenario.test"))


def _record(dsh: Dsh, bug: Bug | None, step: Step, results: list[Result], place: str) -> None:
    for result in filter(None, results):
        dsh.record(result)
    problem = None if all(results) else _reworded(results[-1], after=f"at {place}")
    if bug and step.fails:
        declared = not bug.builds or Version(dsh.build.version) in map(Version, bug.builds)
        if problem is None and declared:
            dsh.record(_reworded(no_longer_reproduces(bug.summary), after=f"at {place}"))
        elif problem is not None and problem.verdict == "fail":
            problem = _compared(problem, step.fails, bug, dsh, declared=declared)
    if problem is not None:
        dsh.expect(problem)


def _compared(problem: Result, words: str, bug: Bug, dsh: Dsh, *, declared: bool) -> Result | None:
    """Record the declared bug as known, or give back the failure with the reason why it is not that."""
    # The last line is the step's place, and a file's name often repeats the words.
    if words not in f"{problem.id}: {problem.message}".rpartition("\n")[0]:
        return _reworded(problem, after=f"This is not the declared bug, whose failure holds {words!r}.")
    problem = _reworded(problem.blaming(bug.blame) if bug.blame else problem, after=bug.link or "")
    if not declared:
        return _reworded(problem, before=f"reproduced on {dsh.build.version}, which `bug.builds` lacks: {bug.summary}")
    dsh.record(problem, known=Defect(f"reproduced: {bug.summary}"))
    # The turn that broke may have left replies unused.
    dsh.model.take_problems()
    return None


def _reworded(result: Result, *, before: str = "", after: str = "") -> Result:
    return msgspec.structs.replace(result, message="\n".join(filter(None, [before, result.message, after])))


@contextlib.contextmanager
def _deadlines(rig: Rig, file: ScenarioFile) -> Iterator[None]:
    before, rig.timeouts = rig.timeouts, file.timeouts
    try:
        yield
    finally:
        rig.timeouts = before


@contextlib.contextmanager
def _own_workspace(rig: Rig) -> Iterator[None]:
    """A file that one scenario's tools wrote must not answer the next one's expectation."""
    before = _contents(rig.home.workspace)
    yield
    try:
        _restore(rig, before)
    except (OSError, UsageError):
        rig.altered = True


def _restore(rig: Rig, before: dict[Path, int | None]) -> None:
    root = rig.home.workspace
    now = _contents(root)
    for path in sorted(now.keys() - before.keys(), reverse=True):
        if now[path] is None:
            path.rmdir()
        else:
            path.unlink()
    changed = {path.relative_to(root).as_posix() for path in before if now.get(path, 0) != before[path]}
    seeded = {name: content for name, content in rig.profile.workspace.items() if name in changed}
    write_files(root, fill(seeded, rig.placeholders))


def _contents(root: Path) -> dict[Path, int | None]:
    """Each file with the time of its last change, and each folder with None."""
    contents: dict[Path, int | None] = {}
    for path in root.rglob("*"):
        with contextlib.suppress(FileNotFoundError):
            status = path.lstat()
            contents[path] = None if stat.S_ISDIR(status.st_mode) else status.st_mtime_ns
    return contents
