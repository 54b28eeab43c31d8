"""Send an input under the guard, and record all that came of it. Nothing is judged here."""

import contextlib
import re
import time
from collections.abc import AsyncIterator
from typing import Any

import msgspec

from harness.drivers.exercise import http
from harness.drivers.exercise.outages import ANSWERS
from harness.drivers.exercise.patience import Overdue
from harness.drivers.exercise.variations import MARK
from harness.drivers.host import observer, stand_in
from harness.drivers.rig import Rig
from harness.evidence.calls import JOURNAL, Answer, Call, Entered, Input, Trace, as_json
from harness.steps.calls.kinds import CALLED
from harness.steps.calls.sessions import CallSessions
from harness.steps.host import LATE_SECONDS
from harness.system import pointers
from harness.system.errors import Halt
from harness.system.placeholders import fill
from harness.system.redaction import keep_secrets_in, redact_and_learn
from harness.system.waiting import until

LONGEST_TEXT = 20_000
MOST_OF_A_KIND = 30


class _Aftermath(msgspec.Struct):
    entered: Entered = msgspec.field(default_factory=Entered)
    returned: Any = None


class Caller:
    """`calls` is the record. Its inputs have placeholders for what differs from host to host.

    `when` names the part of the trial, for the record.
    """

    def __init__(self, rig: Rig, plugin: str, site: str) -> None:
        self.rig = rig
        self.plugin = plugin
        self.sessions = CallSessions(rig)
        self.calls: list[Call] = []
        self.when = ""
        self._waited_during: str | None = None
        self._places = {"workspace": str(rig.home.workspace), "home": str(rig.home.dsh), "site": site}

    def portable(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self.portable(item) for key, item in value.items()}
        if isinstance(value, list):
            return [self.portable(item) for item in value]
        for name, place in self._places.items() if isinstance(value, str) else ():
            value = value.replace(place, f"${{{name}}}")
        return value

    async def send(self, given: Input, *, tests: int = 0) -> Call:
        """A host that the call has frozen or ended is left as it is."""
        rig, kind = self.rig, CALLED[given.kind]
        filled = await self.filled(given)
        rig.store.event(f"made-up call: {kind.shown(given)}")
        # What ran before is not this call's doing.
        if not self.calls or self.calls[-1].when != self.when:
            await observer.ask(rig, "afterCall", object, plugin=self.plugin)
        marks, began = (len(observer.thrown(rig)), len(observer.logged(rig)), rig.guard.mark()), time.time()
        call = Call(number=len(self.calls) + 1, plugin=self.plugin, input=given, tests=tests, when=self.when)
        is_aside = bool(tests) or given.is_traced
        try:
            async with self._under_its_condition(filled), self._tracing(filled, call):
                call.answer = await self._answer(filled)
            if call.answer.outcome != "froze":
                after = (
                    await observer.ask(rig, "afterCall", _Aftermath, plugin=self.plugin, is_aside=is_aside)
                    or _Aftermath()
                )
                call.entered = after.entered
                call.answer.value = after.returned if given.kind == "tool" else call.answer.value
        except Halt:
            if rig.running:
                raise
            call.answer = Answer(outcome="crashed", text=rig.host.log_end())
        call.seconds = round(time.time() - began, 3)
        errors = observer.thrown(rig, marks[0])
        # What escapes from a listener or a part of the prompt is theirs, also where the call's answer passes it on.
        of_others = {error.site for error in errors if error.is_unheard} - {""}
        call.errors = [each for each in errors if not (each.is_unheard or each.site in of_others)][:MOST_OF_A_KIND]
        call.logged = [line for line in observer.logged(rig, marks[1]) if line.plugin][:MOST_OF_A_KIND]
        outside = rig.guard.since(marks[2])
        call.outside = list({(each.kind, each.target, each.url, each.outcome): each for each in outside}.values())
        return self.keep(call)

    def keep(self, call: Call) -> Call:
        call.shown, call.answer.text = CALLED[call.input.kind].shown(call.input), call.answer.text[:LONGEST_TEXT]
        # An answer's text may repeat a secret that only its data labels.
        redact_and_learn(as_json(call.answer.value)[:LONGEST_TEXT])
        keep_secrets_in([each.headers for each in call.outside])
        self.calls.append(self.rig.store.keep(JOURNAL, call))
        return call

    async def filled(self, given: Input) -> Input:
        wants_session = "${session}" in given.key
        session = {"session": (await self.sessions.of(given.preset)).id} if wants_session else {}
        return given.but(value=fill(given.value, self._places | session))

    async def _answer(self, given: Input) -> Answer:
        try:
            answer = await CALLED[given.kind].send(self, given)
            if answer.outcome != "unusable":
                return answer
            # After a restart or a reload, a plugin may take a moment to register it again.
            if await until(lambda: self._is_listed(given), LATE_SECONDS * (self._waited_during != self.when)):
                return await CALLED[given.kind].send(self, given)
            self._waited_during = self.when
            return Answer(outcome="refused", text="the host no longer lists it")
        except Overdue as overdue:
            return overdue.answer

    async def _is_listed(self, given: Input) -> bool:
        listed = await observer.inventory(self.rig, (await self.sessions.of(given.preset)).id)
        return any((each.kind, each.name) == given.target for each in listed or ())

    @contextlib.asynccontextmanager
    async def _under_its_condition(self, given: Input) -> AsyncIterator[None]:
        guard, answer = self.rig.guard, ANSWERS.get(given.condition)
        if given.condition == "made-up reply":
            answer = stand_in.Answer(
                200, {"content-type": "application/json"}, http.encoded(given.value.get("reply", {}))
            )
        async with contextlib.AsyncExitStack() as stack:
            if answer:
                await stack.enter_async_context(guard.answering(answer))
            if given.condition == "full disk":
                guard.fail_next_write()
                stack.callback(guard.spare_next_write)
            yield

    @contextlib.asynccontextmanager
    async def _tracing(self, given: Input, call: Call) -> AsyncIterator[None]:
        if not given.is_traced:
            yield
            return
        marked = {
            found[0]: (at, text) for at, text in pointers.leaves(given.value) if (found := MARK.search(str(text)))
        }
        method = given.value.get("method", "")
        forms = [form for mark, (_, text) in marked.items() for form in (mark, f"/{mark}", text)]
        keys = [*forms, *(f"{method}{gap}{form}" for form in forms for gap in " :" if method)]
        texts = {f"/{part}": http.encoded(given.value[part]) for part in ("body", "reply") if part in given.value}
        await observer.ask(
            self.rig, "startTrace", object, marks=list(marked), keys=list(dict.fromkeys(keys)), texts=texts
        )
        yield
        if call.answer.outcome != "froze" and (seen := await observer.ask(self.rig, "stopTrace", Trace)):
            compared = {marked[mark][0]: values for mark, values in seen.compared.items()}
            patterns = {marked[mark][0]: values for mark, values in seen.patterns.items()}
            call.trace = Trace(compared, patterns, [at for at in seen.missing if not MARK.search(at)], seen.seen)


def resolved(given: Input, answers: dict[int, Call]) -> Input:
    """With each value that came from an earlier answer taken anew from what `answers` has under that call's number."""
    for pointer, link in given.links.items():
        found = re.search(link.pattern, answers[link.call].answer.whole) if link.call in answers else None
        if found:
            is_number = isinstance(given.id_at(pointer), int) and found[1].isdecimal()
            moved = msgspec.structs.replace(link, call=answers[link.call].number)
            given = given.with_id(pointer, int(found[1]) if is_number else found[1]).but(
                links=given.links | {pointer: moved}
            )
    return given
