"""PlanRun sequences of moves on a host, and turn each new kind of failure into a short scenario file."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from harness.checks.result import Result, passed
from harness.plans.hunt.moves import Moves
from harness.plans.hunt.script import Line, Party, lines_of, name_of, written
from harness.plans.hunt.shrink import shrink
from harness.plans.hunt.target import Target
from harness.run import repeat, watch
from harness.run.baseline import Baselines
from harness.run.dsh import Dsh
from harness.run.plan import Stage
from harness.run.pool import Starter
from harness.run.runner import run
from harness.steps.context import Context
from harness.steps.session import Use
from harness.steps.vocabulary import parse


@dataclass(frozen=True)
class Failure:
    """`moves` and `lines` end where it failed."""

    result: Result
    moves: Moves
    lines: list[Line]


class Search:
    """Failures of the same check count as one finding."""

    def __init__(self, dsh: Dsh, start: Starter, target: Target, parties: dict[str, Party]) -> None:
        self._dsh = dsh
        self._start = start
        self._plan = target.plan
        self._parties = parties
        self._passes = Counter[str]()
        self._seen: set[str] = set()

    async def run(self, sequences: Iterable[Moves]) -> None:
        for moves in sequences:
            failures = await self._play(moves)
            new = {each.result.id: each for each in reversed(failures) if each.result.id not in self._seen}
            self._seen |= set(new)
            for failure in reversed(new.values()):
                await self._report(await self._shrink(failure) if failure.result.verdict == "fail" else failure)
        for check in sorted(self._passes.keys() - self._seen):
            self._dsh.record(passed(f"held all {self._passes[check]} times that it was checked").named(check))

    async def _play(self, moves: Moves) -> list[Failure]:
        """A session that has failed is left out from then on, so that one fault does not hide another."""
        dsh = self._dsh
        if not dsh.running:
            await dsh.restart()
        dsh.model.forget()
        dsh.store.clear()
        dsh.sessions.clear()
        context = Context(dsh, Baselines(self._start, dsh.case, self._plan.profile), self._plan.plugin, vetted=True)
        failures, taken, spoilt = list[Failure](), list[Line](), set[int]()
        for line in lines_of(moves, self._parties):
            if line.session in spoilt:
                continue
            if any(earlier.session == line.session != 0 for earlier in taken):
                await Use(use=name_of(line.session)).take(context)
            taken.append(line)
            outcome = await watch.take(parse(line.step), context)
            self._passes.update(result.id for result in outcome.results if result.ok)
            if outcome.problems:
                failures.append(Failure(outcome.problems[0], moves[: line.move + 1], list(taken)))
                spoilt.add(line.session)
                # The scenario of a later failure must not stop at this one.
                taken = [earlier for earlier in taken if earlier.session != line.session]
                if not dsh.running:
                    break
        await context.close()
        return failures

    async def _shrink(self, failure: Failure) -> Failure:
        best = failure

        async def still_fails(moves: Moves) -> Moves | None:
            nonlocal best
            if same := next((each for each in await self._play(moves) if each.result.id == best.result.id), None):
                best = same
            return same.moves if same else None

        await shrink(failure.moves, failure.lines[-1].session, still_fails)
        return best

    async def _report(self, failure: Failure) -> None:
        """As a plan on a host of its own, it gets its blame, its scenario and evidence that holds nothing else."""
        case, result, steps = self._dsh.case, failure.result, written(failure.lines)
        after = f"after: {', '.join(map(str, failure.moves))}"
        title, before = f"{result.id} {after}", len(case.problems)
        stage = Stage(title, [parse(step) for step in steps])
        await run(replace(self._plan, stages=[stage], explain=lambda _: lambda: [after]), self._start, case)
        if len(case.problems) == before:
            doubt = "It did not happen again on a new host, so it may depend on timing or on earlier sequences."
            saved = repeat.save(self._dsh.store.folder, result, title, self._plan.host_keys or {}, steps, case.folder)
            case.record(result.saying(after, doubt), scenario=saved)
