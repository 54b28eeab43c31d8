"""What the `dsh_engine` fixture gives: an engine driven directly, which also takes results and fills the table."""

from typing import Any, get_args

from harness.checks.carried import Absent
from harness.checks.engine import answered, as_declared
from harness.checks.mcp import UNSEEN_MODEL, UNSEEN_REMEDY
from harness.checks.result import Result, inconclusive
from harness.checks.turn import followed_script
from harness.drivers.acp.direct import DirectEngine, EngineSession
from harness.drivers.acp.recipe import Choice, OptionalCapability
from harness.drivers.rig import Rig
from harness.drivers.witness.server import Transport, Witness
from harness.evidence.acp import advertises, dig
from harness.report.model import Entry
from harness.run.case import Case
from harness.system.errors import Unavailable

TABLE = "Engines"
# These mean that the engine cannot hold a conversation at all, if it never has.
VITAL = ("engine.start", "engine.handshake", "engine.account", "install.")


class SharedEngine(DirectEngine):
    """Tests share its process and get a session each. A `capability` is a row of the table and a key of the recipe."""

    case: Case

    def __init__(self, rig: Rig, choice: Choice, label: str) -> None:
        super().__init__(rig, choice)
        self.label = label
        self.broken = ""
        self._cell: tuple[str, str] | None = None

    async def begin(self, case: Case) -> None:
        self.case, self.lends = case, False
        if self.broken:
            raise Unavailable("engine.start", f"not run, because of {self.broken}", "mend that first")
        self.rig.model.forget()
        self.rig.store.clear()
        case.stores.append(self.rig.store)
        if not self.running:
            await self.start()
        reported = str(dig(self.greeting, "agentInfo", "version") or "of an unknown version")[:40]
        if self.choice.runs_dsh:
            case.ran("dsh", self.rig.build.version)
        else:
            case.ran(self.choice.name, reported if self.choice.own else self.choice.recipe.version or reported)

    def finish(self) -> None:
        """Fill the test's cell of the table, and note if the engine is not worth starting again."""
        problems = self.case.problems
        is_mute = hasattr(self, "client") and self.client.timed_out
        if problems and not (self.has_answered or self.broken) and (is_mute or problems[0].id.startswith(VITAL)):
            self.broken = f"{problems[0].id}: {problems[0].message.splitlines()[0]}"
            self._cell = ("handshake", "")
        if self._cell:
            capability, if_sound = self._cell
            worst = min(self.case.report.checks, key=lambda entry: (entry.ok, entry.known, entry.verdict != "fail"))
            self.case.cell(TABLE, capability, self.label, if_sound if worst.ok else _mark(worst))
        self._cell = None

    async def witness(self, transport: Transport = "stdio", **options: Any) -> Witness:
        return await self.rig.witness(transport, **options)

    def record(self, capability: str, *results: Result, cell: str = "yes") -> bool:
        """Record results and say whether all passed."""
        if isinstance(results[0], Absent):
            return self._compare(capability, present=False, finding=results[0].message)
        self._cell = (capability, cell)
        declared = {} if self.choice.own else self.choice.recipe.defects
        known = next((each for name, each in declared.items() if name == capability), None)
        if known and known.race and all(results):
            self._cell = (capability, "known race, not seen")
        # A capability's defect is in whichever result fails.
        telling = next((result for result in results if not result.ok), results[0])
        for result in results:
            blamed = result.blaming("engine") if result.verdict == "fail" else result
            self.case.record(blamed, known=known if result is telling else None)
        if problems := self.rig.model.take_problems():
            self.case.record(followed_script(problems).blaming("engine"))
        return all(results)

    def record_optional(self, capability: str, result: Result, *, cell: str = "yes") -> bool:
        """The same for what ACP does not demand, and a recipe may list in `lacks`."""
        if result.verdict == "fail" and (self._lacks is None or capability in self._lacks):
            return self._compare(capability, present=False)
        if result.ok:
            self._compare(capability, present=True)
        return self.record(capability, result, cell=cell)

    def advertises(self, capability: str, *, row: str = "") -> bool:
        """Say whether the engine offers http, sse, load, resume or images."""
        return self._compare(row or capability, present=advertises(self.greeting, capability))

    async def scripted_session(self, capability: str, *, can_try: bool = True) -> EngineSession | None:
        """A session for a row that needs our own words from the engine's model. If we have no say, the row tells."""
        self._cell = (capability, "")
        if self.choice.bare_command and not self.has_answered:
            await (await self.session()).greet()
        if not self.uses_our_model:
            self.record(capability, inconclusive(UNSEEN_MODEL, UNSEEN_REMEDY).named("engine.capability"))
        elif not can_try:
            self.record(capability, answered(await (await self.session()).greet()), cell="no call in its recipe")
        return await self.session() if self.uses_our_model and can_try else None

    def _compare(self, capability: str, *, present: bool, finding: str = "") -> bool:
        self._cell = (capability, "yes" if present else "no")
        lacks = self._lacks if capability in get_args(OptionalCapability) else None
        self.case.record(as_declared(capability, present, lacks, finding).blaming("engine"))
        return present

    @property
    def _lacks(self) -> list[str] | None:
        """The user's own install may be of any version."""
        lacks = self.choice.recipe.lacks
        return None if self.choice.own or lacks is None else list(lacks)


def _mark(entry: Entry) -> str:
    if entry.id == "engine.account":
        return "needs a login or funds"
    if entry.verdict == "inconclusive":
        return "called; model not observed" if entry.links else "inconclusive"
    return "known defect" if entry.known else "FAIL"
