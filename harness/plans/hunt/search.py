"""Play plans on a host, and turn each new kind of failure into a short scenario file."""

import shutil
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import pydantic

from harness.checks.result import Result, passed
from harness.drivers.rig import Rig
from harness.plans.hunt.moves import Plan
from harness.plans.hunt.quarry import Quarry
from harness.plans.hunt.script import Line, Party, lines_of, name_of, written
from harness.plans.hunt.shrink import shrink
from harness.plans.scenario.keys import VERSION
from harness.scenario.player import Player
from harness.scenario.step_keys import AnyStep, Use
from harness.session_log import read_lines
from harness.system.yaml_writer import dump

_STEP: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(AnyStep)


@dataclass(frozen=True)
class Failure:
    """`plan` and `lines` end where it failed."""

    result: Result
    plan: Plan
    lines: list[Line]


class Search:
    """Failures of the same check count as one finding. The rig's store keeps a folder for each."""

    def __init__(self, rig: Rig, quarry: Quarry, parties: dict[str, Party]) -> None:
        self.rig = rig
        self._quarry = quarry
        self._parties = parties
        self._passes = Counter[str]()
        self._seen: set[str] = set()

    async def findings(self, plans: Iterable[Plan]) -> AsyncIterator[Result]:
        for plan in plans:
            failures = await self._play(plan)
            new = {each.result.id: each for each in reversed(failures) if each.result.id not in self._seen}
            self._seen |= set(new)
            for failure in new.values():
                self._keep_evidence(failure)
            for failure in reversed(new.values()):
                yield self._save(await self._shrink(failure)) if failure.result.verdict == "fail" else failure.result
        self._forget()
        for check in sorted(self._passes.keys() - self._seen):
            yield passed(f"held all {self._passes[check]} times that it was checked").named(check)

    async def _play(self, plan: Plan) -> list[Failure]:
        """A session that has failed is left out from then on, so that one fault does not hide another."""
        if not self.rig.running:
            await self.rig.restart()
        self._forget()
        player, failures, taken, spoilt = Player(self.rig), list[Failure](), list[Line](), set[int]()
        for line in lines_of(plan, self._parties):
            if line.session in spoilt:
                continue
            if any(earlier.session == line.session != 0 for earlier in taken):
                await player.play(Use(use=name_of(line.session)))
            taken.append(line)
            results = await player.play(_STEP.validate_python(line.step))
            self._passes.update(result.id for result in results if result.ok)
            if not all(results):
                failures.append(Failure(results[-1], plan[: line.move + 1], list(taken)))
                spoilt.add(line.session)
                # The scenario of a later failure must not stop at this one.
                taken = [earlier for earlier in taken if earlier.session != line.session]
                if not self.rig.running:
                    break
        await player.finish()
        return failures

    async def _shrink(self, failure: Failure) -> Failure:
        best = failure

        async def still_fails(plan: Plan) -> Plan | None:
            nonlocal best
            if same := next((each for each in await self._play(plan) if each.result.id == best.result.id), None):
                self._keep_evidence(best := same)
            return same.plan if same else None

        await shrink(failure.plan, failure.lines[-1].session, still_fails)
        if best is not failure or await still_fails(failure.plan):
            return best
        message = f"{best.result.message}\nIt did not happen again, so it may depend on timing or on earlier sequences."
        return replace(best, result=msgspec.structs.replace(best.result, message=message))

    def _forget(self) -> None:
        """Each plan starts new journals, so that a message's references point into the evidence kept for it."""
        self.rig.model.forget()
        self.rig.store.clear()
        self.rig.sessions.clear()

    def _folder(self, failure: Failure) -> Path:
        return self.rig.store.folder / failure.result.id

    def _keep_evidence(self, failure: Failure) -> None:
        shutil.rmtree(folder := self._folder(failure), ignore_errors=True)
        folder.mkdir()
        for journal in self.rig.store.folder.glob("*.jsonl"):
            shutil.copy(journal, folder)
        for session in self.rig.sessions:
            if log := session.log_path:
                (folder / f"{session.id}.jsonl").write_bytes(b"".join(read_lines(log)))

    def _save(self, failure: Failure) -> Result:
        result, moves = failure.result, ", ".join(map(str, failure.plan))
        scenario = {"dsh-scenario": VERSION, "title": f"{result.id} after: {moves}", **self._quarry.host_keys}
        comment = (
            f"Found by `dsh-e2e run hunt`. The last step fails with\n{result.id}: {result.message.splitlines()[0]}"
        )
        path = self._folder(failure) / "scenario.yaml"
        path.write_text(dump(scenario | {"steps": written(failure.lines)}, comment), encoding="utf-8")
        where = f"to see it again, run {result.id}/{path.name} from the evidence"
        return msgspec.structs.replace(result, message=f"{result.message}\nafter: {moves}\n{where}")
