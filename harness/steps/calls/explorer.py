"""Explore a plugin's code as a coverage-guided fuzzer does: keep an input that enters new code, and vary it."""

import functools
import itertools
import math
import random
import re
import time
from collections import deque
from collections.abc import AsyncIterator, Iterable, Iterator, Mapping, Sequence
from typing import Any

from harness.checks import judge
from harness.drivers.exercise import variations
from harness.drivers.exercise.order import destroys
from harness.evidence.calls import Call, Input, Origin, Trace
from harness.evidence.contribution import Registered
from harness.steps.calls.examiner import Examiner
from harness.steps.calls.pace import Pace, has_had_enough
from harness.steps.calls.target import MOST_PATIENCE, Lead, Target, frontier
from harness.system import pointers

SEED = 1
# How many variations in a row may enter nothing new, before an input is left.
PATIENCE_WITH_INPUT = 80
# The first variations of an input are the likeliest, so every input gets those before any gets all.
CALLS_AT_A_TIME = 13
SMALL_FRONTIER, MOST_BARREN_SHAPES = 100, 2
WRONG_METHOD = 405
MOST_NEW_REFUSALS = 24


class Explorer:
    """The same plugin gets the same calls in every run, unless time runs out first."""

    def __init__(self, examiner: Examiner, samples: Mapping[str, Sequence[Any]]) -> None:
        self.examiner = examiner
        self.targets: dict[tuple[str, str], Target] = {}
        self.ran_out_of_time = False
        self.pace = Pace()
        self._samples = samples
        self._least_unentered: dict[tuple[str, int], float] = {}
        self._knowledge = examiner.knowledge

    def add(self, registered: Registered, preset: str = "") -> Target:
        target = Target(registered, preset, self._samples.get(registered.label, ()))
        return self.targets.setdefault(target.key, target)

    async def use_least(self, target: Target) -> None:
        for given in target.kind.least_inputs(target.registered, self._knowledge):
            await self.send(target, given, again=True)

    async def use_first(self, target: Target, most: int | None = None) -> None:
        """The author's samples, and what the contribution's kind makes up from what it declares."""
        kind, registered = target.kind, target.registered
        for given in filter(None, (kind.from_sample(registered, sample) for sample in target.samples)):
            await self.send(target, given, again=True)
        for given in itertools.islice(kind.first_inputs(registered, self._knowledge), most):
            await self._send_or_put_off(target, given)

    async def deepen(self, targets: Iterable[Target], deadline: float, *, removing: bool = False) -> None:
        """Take turns until nothing new is entered. Only `removing` sends what may delete data."""
        queue = deque(targets)
        for target in queue if removing else ():
            while target.put_off:
                await self.send(target, target.put_off.pop(0))
        while queue:
            target = queue.popleft()
            if not target.waiting or target.is_spent or not self._is_callable(target):
                continue
            lead = min(target.waiting, key=lambda each: each.sent)
            if not await self._vary(target, lead, deadline, removing=removing):
                target.waiting.remove(lead)
            queue.append(target)

    async def roam(self, deadline: float) -> None:
        """Until then, cross kept inputs with each other and with the words of the code, by a seeded chance."""
        chance = random.Random(SEED)
        while time.monotonic() < deadline:
            pool = [
                (each, call)
                for each in self.targets.values()
                if self._is_callable(each)
                for call in each.kept
                if call.input.origins
            ]
            if not pool:
                return
            target, call = chance.choice(pool)
            words = [
                word for each in call.entered.functions[:5] for word in self._knowledge.literals.words_in(each.file)
            ]
            values = [
                value
                for _, other in pool
                for _, value in pointers.leaves(other.input.value)
                if type(value) in (str, int)
            ]
            given = target.kind.with_room(target.registered, call.input)
            for pointer in chance.sample(list(given.origins), chance.randint(1, min(3, len(given.origins)))):
                origin: Origin = "code" if given.origins.get(pointer) == "schema" else "guess"
                placed = target.kind.placing(
                    target.registered, given, pointer, chance.choice([*words, *values]), origin
                )
                given = next(placed, given)
            if target.kind.admits(target.registered, given):
                await self.send(target, given, again=True)
                target.barren = 0
                await self.deepen([target], deadline, removing=True)

    async def send(self, target: Target, given: Input, *, again: bool = False) -> Call | None:
        """None if this very input has been sent before, or the contribution is no longer called."""
        way = "turn" if target.needs_turn and given.way == "direct" else given.way
        given = self.examiner.prepared(given.but(preset=target.preset, way=way))
        is_callable = self._is_callable(target) and self.examiner.is_worth_sending(given)
        if not is_callable or (given.key in target.sent and not again) or not self.pace.allows(given):
            return None
        target.sent |= set() if again else {given.key}
        self.pace.note(call := await self.examiner.examine(target.registered, given))
        if call.answer.needs_turn and not given.is_traced:
            call = await self.examiner.examine(target.registered, given.but(way="turn"))
        if not given.is_traced and (
            self._enters_new_code(call) or not target.kept or self._is_new_refusal(target, call)
        ):
            self.keep(target, call)
        if given.kind == "tool" and len(self.examiner.calls[target.key]) == 1 and call.answer.outcome == "refused":
            # It may count on something else that only a turn has.
            in_turn = await self.examiner.examine(target.registered, given.but(way="turn"))
            if judge.did_its_work(in_turn):
                target.needs_turn = True
                self.keep(target, in_turn)
        return call

    def _enters_new_code(self, call: Call) -> bool:
        """To a host that has started again, all code is new."""
        is_new = False
        for each in call.entered.functions:
            least = self._least_unentered.get(key := (each.file, each.start), math.inf)
            is_new, self._least_unentered[key] = is_new or each.unentered < least, min(least, each.unentered)
        return is_new and call.entered.first_time > 0

    def keep(self, target: Target, call: Call) -> None:
        """Have its input varied."""
        if target.kept and target.kept[-1] is call:
            return
        target.kept.append(call)
        target.waiting.append(Lead(self._variations(target, call)))
        target.barren = 0

    def _is_callable(self, target: Target) -> bool:
        is_slow = has_had_enough(self.examiner.calls.get(target.key, ()), self.examiner.caller.when)
        return target.key not in self.examiner.retired and not is_slow

    def _is_new_refusal(self, target: Target, call: Call) -> bool:
        """One check in a loop, or in a library, refuses many things with the same code."""
        if judge.did_its_work(call) or len(target.refusals) >= MOST_NEW_REFUSALS:
            return False
        texts = [text := call.answer.text[:200]]
        for _, value in pointers.leaves(call.input.value):
            text = text.replace(str(value).rpartition("/")[2] or "\0", "")
        # A route that takes any method shows what it reads only to a request with a body.
        start = f"{call.answer.status} {'body' in call.input.value}"
        forms = {f"{start} {re.sub(r'[^a-zA-Z]', '', each)[:60]}" for each in (*texts, text)}
        is_new = target.refusals.isdisjoint(forms)
        target.refusals |= forms if is_new else set()
        return is_new

    async def _send_or_put_off(self, target: Target, given: Input, *, removing: bool = False) -> Call | None:
        if destroys(given) and not removing:
            target.put_off.append(given)
            return None
        return await self.send(target, given)

    async def _vary(self, target: Target, lead: Lead, deadline: float, *, removing: bool) -> bool:
        """Send its next few variations. Say whether it is worth more."""
        until = lead.sent + CALLS_AT_A_TIME
        async for given in lead.variations:
            if time.monotonic() > deadline:
                self.ran_out_of_time, target.barren = True, MOST_PATIENCE + 1
            if lead.barren > PATIENCE_WITH_INPUT or target.is_spent:
                return False
            kept = len(target.kept)
            is_needless = target.kind.is_needless(given, self.examiner.calls[target.key])
            is_due = not is_needless and target.kind.admits(target.registered, given)
            if is_due and await self._send_or_put_off(target, given, removing=removing):
                is_barren, lead.sent = len(target.kept) == kept, lead.sent + 1
                lead.barren, target.barren = (lead.barren + 1) * is_barren, (target.barren + 1) * is_barren
            if lead.sent >= until:
                return True
        return False

    async def _variations(self, target: Target, call: Call) -> AsyncIterator[Input]:
        kind, registered, given = target.kind, target.registered, call.input.but(way="direct")
        if not registered.plugin or given.from_origin("sample") or given.condition not in ("", "made-up reply"):
            return
        if any(stop.kind in ("connection", "request") for stop in call.stops) and not given.condition:
            # What it does with its service's reply is learned in the same way as what it does with its input.
            yield given.putting("/reply", {}, "guess").but(condition="made-up reply")
        # One value of ours in an optional field is enough to be refused.
        fewer = () if judge.did_its_work(call) else variations.thinned(given)
        around = kind.around(registered, call, self._knowledge)
        for each in itertools.chain(fewer, self._with_documents(target, call), around):
            yield each
        is_open = given.open_parts or given.condition or not judge.did_its_work(call)
        if call.answer.status == WRONG_METHOD or not (is_open or frontier([call])):
            return
        roomy = kind.with_room(registered, given)
        for each in variations.filled(given, call, trace := await self._trace(target, given), self._knowledge):
            yield each
        if not judge.did_its_work(call):
            for each in variations.retyped(call):
                yield each
        for each in variations.thinned(given):
            yield each
        for each in self._placed(target, roomy, call, trace if roomy is given else await self._trace(target, roomy)):
            yield each

    def _with_documents(self, target: Target, call: Call) -> Iterator[Input]:
        """Once for each thing that a contribution does, and only while that enters new code."""
        fields = variations.open_fields(call.input)
        shape = functools.reduce(lambda given, at: given.putting(at, "", "guess"), fields, call.input).key
        is_spent = sum(not entered for entered in target.shapes.values()) >= MOST_BARREN_SHAPES + sum(
            target.shapes.values()
        )
        if fields and frontier([call]) >= SMALL_FRONTIER and shape not in target.shapes and not is_spent:
            kept, target.shapes[shape] = len(target.kept), True
            yield from variations.with_documents(call.input.but(way="direct"))
            target.shapes[shape] = len(target.kept) > kept

    def _placed(self, target: Target, given: Input, call: Call, trace: Trace) -> Iterator[Input]:
        for pointer, value, origin in variations.candidates(given, call, trace, self._knowledge):
            is_guess = given.origins[pointer] == "guess" and pointer != "/path"
            yield from target.kind.placing(target.registered, given, pointer, value, "guess" if is_guess else origin)

    async def _trace(self, target: Target, given: Input) -> Trace:
        if not (given.open_parts or given.condition or variations.free_texts(given)):
            return Trace()
        if (marked := variations.marked(given)).key not in target.traces:
            traced = await self.send(target, marked, again=True)
            target.traces[marked.key] = (traced and traced.trace) or Trace()
        return target.traces[marked.key]
