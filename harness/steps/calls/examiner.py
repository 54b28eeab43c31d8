"""Make a call, have the judge rule on it, make the experiments that it asks for, and report the faults."""

import re
from collections import defaultdict
from collections.abc import Awaitable
from pathlib import Path
from typing import Any, TypeVar

from harness.checks import judge, turn
from harness.checks.result import Result, failed, passed
from harness.drivers.exercise import http, site, workspace
from harness.drivers.exercise.examples import readme_of
from harness.drivers.exercise.order import destroys
from harness.drivers.exercise.patience import Overdue
from harness.drivers.exercise.values import Values
from harness.drivers.exercise.variations import Knowledge
from harness.drivers.exercise.wording import Wording
from harness.drivers.host import observer
from harness.evidence.calls import Answer, Call, Input, as_json, in_words
from harness.evidence.contribution import Registered
from harness.steps.calls.caller import Caller
from harness.steps.calls.history import History
from harness.steps.calls.kinds import CALLED
from harness.steps.calls.removal import judge_removal
from harness.steps.calls.revival import Revival
from harness.steps.context import Context, Stopped, missing
from harness.steps.swallowed import faults_among, new_errors

T = TypeVar("T")
Key = tuple[str, str]

MOST_RESTARTS = 3
MOST_DEAD_ENDS = 10
WAYS_TO_SKILLS = re.compile(r"SKILL\.md|\bskills\??\.(list|get|snapshot)\b")


async def examiner_of(context: Context) -> "Examiner":
    """The one of this host. The guard stays on from here on, as a call may act after it has returned."""
    rig = context.rig
    await rig.guard.switch_on()
    if not context.examiner:
        plugin, sources = context.plugin_name or missing("a plugin under test"), await context.sources()
        workspace.fill(rig.home.workspace)
        if await context.has_in_code(WAYS_TO_SKILLS):
            workspace.add_skills(rig.home)
        await rig.open_workspace()
        values = Values(rig.home.workspace, await site.origin_of(rig))
        wording = await context.wording()
        knowledge = Knowledge(values, wording.literals, readme_of(sources))
        context.examiner = Examiner(context, Caller(rig, plugin, values.site), knowledge, wording)
    return context.examiner


class Examiner:
    """`targets` are the contributions that it has met. Those in `retired` cost too much to be called again."""

    def __init__(self, context: Context, caller: Caller, knowledge: Knowledge, wording: Wording) -> None:
        self.caller = caller
        self.knowledge = knowledge
        self.history = History()
        self.targets: dict[Key, Registered] = {}
        self.calls: dict[Key, list[Call]] = defaultdict(list)
        self.failed: set[Key] = set()
        self.retired: set[Key] = set()
        self.broken_turns = 0
        self.home_files_before = set(caller.rig.home.user_files())
        self._context = context
        self._dead_ends: dict[Key, set[object]] = defaultdict(set)
        self._ruled: set[object] = set()
        self._suspicions: dict[Key, str] = {}
        self._wording = wording
        self.revival = Revival(context)

    def prepared(self, given: Input) -> Input:
        """As the record holds it: with placeholders, and with the links to where its ids came from."""
        given, memory = given.but(value=self.caller.portable(given.value)), self.knowledge.values.memory
        for pointer in given.from_origin("schema", "guess", "code", "plugin"):
            value = given.id_at(pointer)
            if pointer not in given.links and type(value) in (str, int) and (link := memory.link_of(value)):
                # A small number may be one of ours by chance.
                origins = given.origins | ({pointer: "plugin"} if len(str(value)) > 2 else {})
                given = given.but(links=given.links | {pointer: link}, origins=origins)
        return given

    def is_worth_sending(self, given: Input) -> bool:
        """A route that does not end one kind of request may well answer the others."""
        return given.target not in self.retired and _end_of(given) not in self._dead_ends[given.target]

    async def examine(self, target: Registered, given: Input) -> Call:
        self.targets.setdefault(given.target, target)
        call = await self._send(self.prepared(given))
        signs = judge.signs_of(call, self._wording)
        if any(sign.word for sign in signs):
            await self._wording.learn_files(self.caller.rig)
            signs = judge.signs_of(call, self._wording)
        for sign in (each for each in signs if not judge.is_planted(each, self.caller.calls)):
            await self._rule(call, sign)
        return call

    async def unjudged(self, work: Awaitable[T]) -> T | None:
        """For several calls at once, whose errors cannot be told apart. None if one of them did not end."""
        context, rig = self._context, self._context.rig
        for result in faults_among(context, new_errors(context)):
            context.record(result)
        try:
            return await work
        except Overdue as overdue:
            if overdue.answer.outcome == "froze":
                await self._revive()
            return None
        finally:
            context.judged_errors = len(observer.thrown(rig))
            self.caller.sessions.broken.clear()

    def fail(self, key: Key, result: Result, call: Call | None = None, last_step: dict[str, Any] | None = None) -> None:
        """Report a fault of a contribution. `last_step` shows it in a scenario, if the call's own step does not."""
        self.failed.add(key)
        label = self.targets[key].label
        self._context.mark(key[0], label, "fail", result.message.partition("\n")[0])
        result = result.about(f"{key[0]} {label}").saying(self.history.settings)
        self._context.record(result, self.history.repetition(call, last_step, (key[0], label)) if call else None)

    def suspect(self, key: Key, reason: str) -> None:
        self._suspicions[key] = reason
        self._context.mark(key[0], self.targets[key].label, "suspect", reason)

    def conclude(self) -> None:
        """Give each contribution that was called its state, from all its calls so far."""
        context = self._context
        for key, calls in self.calls.items():
            if key not in self.failed and key in self.targets:
                target, standing = self.targets[key], judge.standing_of(calls, str(context.rig.home.start_folder))
                config = standing.config or _sample_lines(target, standing.telling)
                context.mark(target.kind, target.label, standing.state, standing.reason, config)
                if standing.state == "partly" and key in self._suspicions:
                    context.mark_dead(target.kind, target.label, self._suspicions[key])
                if standing.state == "ok":
                    context.record(
                        passed(f"{target.kind} {target.label} works in {standing.reason}").named("exercise.throws")
                    )

    def judge_turns(self, after: str) -> None:
        """A plugin may block or end a turn on purpose, but not break it."""
        context, broken = self._context, self.caller.sessions.broken
        while broken:
            ended, context.broke_off = broken.pop(0), True
            self.broken_turns += 1
            stops = [each for each in context.rig.guard.since(0) if each.is_stop and each.time >= ended.started]
            if not stops and self.broken_turns == 1:
                result = turn.completed(ended).saying(f"after: {after}", self.history.settings)
                context.record(result, self.history.repetition(None, {"prompt": "Say hello"}))

    async def _send(self, given: Input, *, tests: int = 0) -> Call:
        context, rig, memory = self._context, self._context.rig, self.knowledge.values.memory
        stored = rig.home.stored_sessions() if destroys(given) or given.value.get("method") != "GET" else set()
        call = await self.caller.send(given, tests=tests)
        self.calls[given.target].append(call)
        self.history.add(call)
        if call.answer.outcome in ("hung", "waits", "froze", "crashed") and not given.condition:
            self._dead_ends[given.target] |= {_end_of(given), _end_of(given.putting("/body", "", "guess"))}
            if "path" not in given.value or len(self._dead_ends[given.target]) > MOST_DEAD_ENDS:
                self.retired.add(given.target)
        if self.revival.undo(call.writes):
            self._dead_ends[given.target].add(_end_of(given))
        if call.answer.outcome in ("froze", "crashed"):
            await self._revive(call)
        elif judge.did_its_work(call) and given.condition != "made-up reply":
            memory.forget(call) if destroys(given) else memory.learn(call)
            made = (self.caller.portable(path) for path in call.writes if Path(path).is_file())
            memory.files += [path for path in made if path.startswith("${workspace}") and path not in memory.files]
        if not (call.answer.has_half_surrogate or given.condition or given.is_traced):
            self.judge_turns(call.shown)
        context.broke_off |= bool(self.caller.sessions.broken)
        self.caller.sessions.broken.clear()
        target = self.targets[given.target]
        request = f"{given.value.get('method')} {given.value.get('path')}"
        about = f"{target.name} {target.description} {target.hint} {target.schema} {request}"
        # A blank session has no log until the very call that removes it.
        stored |= {
            each.id for each in rig.sessions for path in call.writes if Path(path).parts[-3::2] == ("sessions", each.id)
        }
        what = f"the {target.kind} {target.label}"
        if (fault := await judge_removal(context, stored, what, about, given=as_json(given.value))) is not None:
            self.fail(given.target, fault, call)
        return call

    async def _revive(self, call: Call | None = None) -> None:
        if not (writer := await self.revival.revive(self.caller.calls)):
            return
        reason = f"it changed the profile, and the host then ended and did not start again. input: {writer.shown}"
        self.suspect(writer.input.target, reason)
        if call:
            self.retired.discard(call.input.target)
            call.answer = Answer(outcome="refused", text="the host ended over an earlier change of its profile")
        self.retired.add(writer.input.target)

    async def _rule(self, call: Call, sign: judge.Sign) -> None:
        given, experiments = call.input, list[Call]()
        # The same sign may be no fault after a guess, and one after legitimate input.
        doubts = (
            bool(given.from_origin("guess")),
            bool(given.from_origin("data")),
            bool(call.stops),
            given.is_traced,
            given.condition,
            given.value.get("path"),
        )
        if not self._ruled.isdisjoint([(given.target, sign.key), (given.target, sign.key, doubts)]):
            return
        while isinstance(ruling := judge.rule(call, sign, experiments, self._wording), judge.Doubt):
            experiments.append(await self._send(ruling.experiment, tests=call.number))
        self._ruled.add((given.target, sign.key) if ruling else (given.target, sign.key, doubts))
        if isinstance(ruling, judge.Fault):
            self.fail(given.target, self._result(ruling), call)
        elif ruling:
            reason = f"{sign.account}\nNone of {len(experiments)} other guesses at its input got past that"
            self.suspect(given.target, reason)
        if self.revival.count > MOST_RESTARTS:
            raise Stopped

    def _result(self, fault: judge.Fault) -> Result:
        sign, call = fault.sign, fault.call
        target, condition = self.targets[call.input.target], call.input.condition
        lines = [
            f"{target.kind} {target.label}: {sign.account}",
            f"input: {call.shown}",
            *[in_words(condition)] * bool(condition),
        ]
        owner = self._context.owner_of(sign.error.plugin if sign.error else "")
        result = failed("\n".join(lines), owner).named(sign.check).showing("contained")
        return result.raised(sign.error) if sign.error else result


def _end_of(given: Input) -> object:
    return given.value.get("method"), given.value.get("path"), isinstance(given.value.get("body"), str)


def _sample_lines(target: Registered, call: Call | None) -> list[str]:
    """The input that got furthest, for the author to make right."""
    value = call.input.value if call and CALLED[target.kind].is_repeated else {}
    body = value.get("body") if isinstance(value.get("body"), dict) else None
    query = http.target_of("", value["query"]) if value.get("query") else ""
    sample = value.get("arguments") or body or query or " ".join(map(str, value.get("words", ())))
    return ["exercise:", "  samples:", f"    {as_json(target.label)}: {as_json(sample)}"] if sample else []
