"""Play the same calls on a new host, and note all that they show. Nothing is judged here."""

import functools
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from urllib.parse import quote

import msgspec

from harness.checks import judge
from harness.checks.changes.observations import START, Notebook
from harness.checks.plugin import costs
from harness.drivers.host import observer
from harness.drivers.host.costs import footprint
from harness.drivers.host.presets import MOST_REQUESTS, OLD_PROMPT
from harness.drivers.rig import Rig
from harness.evidence.behaviour import LISTED
from harness.evidence.calls import Call, Input
from harness.evidence.contribution import Registered
from harness.evidence.model import ModelRequest
from harness.evidence.plugin_host import RowConfig
from harness.run.plan import RunSoFar, Stage
from harness.run.trial import Action, Subject
from harness.steps.calls.caller import resolved
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.inventory import contributed, own_settings
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.kinds import CALLED, kind_of
from harness.steps.calls.using import add_targets, explorer_for
from harness.steps.context import Context
from harness.system.errors import RpcError
from harness.system.redaction import redact_values
from harness.trials.calls.in_turns import do_some_work

MOST_OF_ONE = 200
MOST_SECONDS = 25
# An order that is left to chance shows when the same thing is asked several times.
REPEATS = 5
NOTICED_TOKENS = 500
UNENDED = ("hung", "waits", "froze", "crashed")
REPLY = "Noted."


class ScriptedCall(msgspec.Struct, frozen=True):
    """`number` is the one by which the links of later inputs name it."""

    number: int
    input: Input


def script_of(calls: Sequence[Call]) -> list[ScriptedCall]:
    """The calls worth playing again, in their order. Where there are too many, those that entered new code stay."""
    usable = [call for call in calls if not (call.input.is_traced or call.tests or call.answer.outcome in UNENDED)]
    linked = {link.call for call in usable for link in call.input.links.values()}
    counts, seconds, chosen = Counter[object](), 0.0, []
    for call in sorted(usable, key=lambda call: (not (call.entered.first_time or call.number in linked), call.seconds)):
        counts[call.input.target] += 1
        if counts[call.input.target] == 1 or (counts[call.input.target] <= MOST_OF_ONE and seconds < MOST_SECONDS):
            seconds += call.seconds
            chosen.append(call)
    chosen.sort(key=lambda call: call.number)
    reading = (call for call in chosen if judge.did_its_work(call) and not call.writes and call.seconds < 0.5)
    longest = {call.input.target: call for call in sorted(reading, key=lambda call: len(call.answer.whole))}
    repeated = {call.number for call in longest.values() if CALLED[call.input.kind].is_repeated}
    return [
        ScriptedCall(call.number, call.input.but(value=redact_values(call.input.value)))
        for call in chosen
        for _ in range(REPEATS if call.number in repeated else 1)
    ]


def places_of(rig: Rig, plugin: str) -> dict[str, str]:
    """The folders and addresses that differ between two hosts, or between two installs, as they may be spelled."""
    home = rig.home
    folders = {"root": home.root, "workspace": home.workspace, "home": home.dsh}
    folders["plugin"] = (home.profile / "node_modules" / plugin).resolve()
    places = {
        spelling: f"${{{name}}}"
        for name, folder in folders.items()
        for spelling in (str(folder), folder.as_posix(), quote(folder.as_posix()), quote(str(folder), safe=""))
    }
    addresses = {
        "site": rig.placeholders.get("site", ""),
        "origin": rig.host.client.origin if rig.started and rig.host.was_ready else "",
    }
    places |= {address.partition("//")[2]: f"${{{name}}}" for name, address in addresses.items() if address}
    return places | {home.root.name: "${rig}"}


class Replay:
    """The stages of one play. Once they are taken, `notebook` has what they showed."""

    def __init__(self, subject: Subject, script: Sequence[ScriptedCall], keys: ExerciseKeys) -> None:
        self._subject, self._script, self._keys = subject, script, keys
        self.notebook = Notebook({})
        self.is_whole = False

    async def stages(self, run: RunSoFar) -> AsyncIterator[Stage]:
        yield Stage("play the record", [Action(action=functools.partial(self._play, run.context))])

    async def _play(self, context: Context) -> None:
        explorer = await explorer_for(context, self._keys)
        self.notebook = Notebook(places_of(context.rig, self._subject.package.name))
        listed = await self._list(context, explorer)
        await self._talk(context, explorer, listed, "in the first turn")
        await self._work(context, explorer)
        if self._script:
            await self._call(context, explorer)
            await self._talk(context, explorer, listed, "in a turn after the calls")
        self.is_whole = True

    async def _list(self, context: Context, explorer: Explorer) -> list[Registered]:
        notebook, rig, name = self.notebook, context.rig, self._subject.package.name
        listed: dict[tuple[str, str], Registered] = {}
        # What we cannot see on one host must not pass for something that the plugin has lost there.
        notebook.begin(START if self._subject.is_listed_whole else f"{START} on {rig.build.name}")
        for preset in ("", *self._subject.presets):
            try:
                own = await contributed(context, await explorer.examiner.caller.sessions.of(preset))
            except RpcError:
                if not preset:
                    raise
                continue
            listed = {(each.kind, each.label): each for each in own if kind_of(each.kind).is_listed} | listed
            if preset:
                notebook.add("preset", preset, LISTED, "")
            if self._subject.takes_made_up_calls:
                await add_targets(context, explorer, self._keys, preset)
        notebook.add_listed(reversed(listed.values()))
        configs = await observer.ask(rig, "configs", list[RowConfig], plugin=name) or []
        for row, values in ({each.row: each.config for each in configs} | await own_settings(context)).items():
            notebook.add("row", row, "default settings", values or "")
        if measured := await footprint(rig, name):
            megabytes, seconds = measured.memory / 1e6, measured.boot.held_seconds
            self._cost("memory after the start", f"{megabytes:.0f} MB", costs.NOTICED_BYTES / 1e6)
            self._cost("time that it holds up the start", f"{seconds:.1f} s", costs.NOTICED_SECONDS)
        return list(listed.values())

    def _cost(self, name: str, figure: str, margin: float) -> None:
        self.notebook.add("cost", name, "figure", figure, margin=margin)

    async def _talk(self, context: Context, explorer: Explorer, listed: Sequence[Registered], when: str) -> None:
        """With the prompt of the bare host's turn, in a session of its own."""
        notebook, sessions, bare = self.notebook, explorer.examiner.caller.sessions, (await context.baseline()).request
        earlier = sessions.start_anew()
        session = await sessions.of()
        sessions.go_back(earlier)
        replies = [REPLY] * MOST_REQUESTS
        turn = await session.turn(f"{OLD_PROMPT} (000000)", *replies, optional=True, approve=True, answers=True)
        notebook.begin(when, when)
        notebook.add("model", "request", "ending of the turn", turn.logged.ending)
        if not (request := next((each for each in turn.requests if each.schemas), None)):
            return
        parts = {(each.kind, each.name): each.text for each in listed if each.text}
        uses = (each for each in observer.uses(context.rig) if each.plugin == self._subject.package.name)
        parts |= {(each.kind, each.name): each.value for each in uses if isinstance(each.value, str)}
        for (kind, name), text in parts.items():
            notebook.add(kind, name, "text for the model", text)
        notebook.add_request(request, bare, parts.values(), {each.name for each in listed if each.kind == "tool"})
        if bare:
            tokens = costs.tokens_in(request) - costs.tokens_in(bare)
            self._cost("tokens in each request", f"{tokens} more than without the plugin", NOTICED_TOKENS)

    async def _work(self, context: Context, explorer: Explorer) -> None:
        """A hook may change what the model gets from the host's own tools."""
        before = len(context.rig.model.requests)
        await do_some_work(explorer, "Read and edit a file")
        self.notebook.begin("work", "in a turn that reads and edits a file")
        if requests := [each for each in context.rig.model.requests[before:] if each.schemas]:
            results = [each.text for each in requests[-1].messages if each.role == "tool"]
            self.notebook.add("host", "tools", "results", "\n".join(results))

    async def _call(self, context: Context, explorer: Explorer) -> None:
        examiner, model, gaps = explorer.examiner, context.rig.model, self.notebook.play.gaps
        answers: dict[int, Call] = {}
        unended: set[tuple[str, str]] = set()
        for at, scripted in enumerate(self._script):
            given, target = resolved(scripted.input, answers), explorer.targets.get(scripted.input.target)
            if not target or target.key in unended or given.preset not in ("", *self._subject.presets):
                continue
            before = len(model.requests)
            call = answers[scripted.number] = await examiner.caller.send(given)
            asked: list[ModelRequest] = [each for each in model.requests[before:] if each.purpose == "side"]
            self.notebook.add_call(f"call|{at}", target.registered.label, call, asked)
            examiner.revival.undo(call.writes)
            if call.answer.outcome in UNENDED:
                unended.add(target.key)
                gaps.append(f"the calls of {given.kind} {target.registered.label} after one that did not end")
            if call.answer.outcome in ("froze", "crashed"):
                await examiner.revival.revive(examiner.caller.calls)
        context.broke_off = True
