"""A plugin's route lies outside the host's login and its check of the Origin. What can a stranger do with it?"""

import functools
import re
from collections.abc import Collection, Sequence
from typing import Literal

from harness.checks import contributions, judge
from harness.drivers.exercise import http
from harness.drivers.exercise.values import SECRET, WORD
from harness.drivers.host.rpc import rpc_envelope
from harness.evidence.calls import STRANGERS, Call, Condition, Input
from harness.steps.calls.caller import resolved
from harness.steps.calls.explorer import Explorer
from harness.steps.calls.kinds import CALLED
from harness.steps.calls.login import find_locked_routes
from harness.steps.calls.stored import stored_files
from harness.steps.calls.using import send_again
from harness.steps.context import Context
from harness.system import pointers
from harness.system.redaction import secrets_in
from harness.system.secret_shapes import secrecy

# Said in the session in which the calls are made.
SESSION_TEXT = "the keeper's private number 5820"
MOST_REQUESTS = 60
MOST_READERS = 6
MOST_OTHER_WRITERS = 4
LIKE_A_TOKEN = re.compile(r"(?=.*\d)[\w.+=-]{16,}")
STORES = "changes stored data"

Outcome = Literal["refused", "harmless", "stored the same", "harmful"]


async def send_as_strangers(
    context: Context, explorer: Explorer, public: Collection[str], calls: Sequence[Call] | None = None
) -> None:
    """Repeat these calls, or all that were made."""
    worked = [
        call
        for call in (explorer.examiner.caller.calls if calls is None else calls)
        # Without a sandbox its program is stopped, and that it tried to start one is effect enough.
        if call.input.kind == "route" and call.is_plain and (judge.did_its_work(call) or _programs(call))
    ]
    by_end = {_end(call): call for call in sorted(worked, key=_how_much_it_does)}
    chosen = [call for (_, path), call in by_end.items() if path not in public and call.input.name not in public]
    readers = [call.input for (method, _), call in by_end.items() if method == "GET" and not call.outside]
    senders = [sender for sender in STRANGERS if chosen and await _host_refuses(context, sender)]
    # A handler that takes any method does the same for each.
    distinct = {(_end(call)[0] == "GET", _end(call)[1], _code_of(call)): call for call in reversed(chosen)}
    # The input that does most may find nothing to show.
    ends = set(map(_end, chosen))
    showing = {_end(call): call for call in worked if _end(call) in ends and _disclosure(context, call)}
    due = {call.number: call for call in (*distinct.values(), *showing.values())}
    for call in sorted(due.values(), key=lambda call: _end(call)[0] == "GET")[:MOST_REQUESTS]:
        for sender in senders:
            outcome = await _send_as(context, explorer, call, sender, readers[:MOST_READERS])
            for other in _other_writers(call, worked) if outcome == "stored the same" else ():
                if (outcome := await _send_as(context, explorer, other, sender, readers[:MOST_READERS])) == "harmful":
                    break
            # Once one stranger is let in, the others can do no more.
            if outcome != "refused":
                break
    await find_locked_routes(context, explorer, list(by_end.values())[:MOST_REQUESTS], public)


def _other_writers(call: Call, worked: Sequence[Call]) -> list[Call]:
    """Those of the same method and path that may store something else: each has got another answer, or further."""
    others = [each for each in worked if _end(each) == _end(call) and each.writes and each is not call]
    distinct = {(each.answer.whole, each.entered.first_time): each for each in others}
    return sorted(distinct.values(), key=lambda each: each.answer.whole == call.answer.whole)[:MOST_OTHER_WRITERS]


def _code_of(call: Call) -> object:
    functions = tuple((each.file, each.start) for each in call.entered.functions)
    return functions, call.answer.status, _end(call)[0] if call.writes else ""


def _how_much_it_does(call: Call) -> tuple[bool, bool, bool, int]:
    is_sensible = not isinstance(call.input.value.get("body"), str)
    return bool(_programs(call)), bool(call.writes), is_sensible, len(call.input.key)


def _programs(call: Call) -> list[str]:
    return [each.target for each in call.outside if each.kind == "program"]


def _end(call: Call) -> tuple[str, str]:
    return call.input.value["method"], call.input.value["path"]


async def _host_refuses(context: Context, sender: str) -> bool:
    """The control. Where the host's own /api is open, a plugin's route is no worse."""
    body = rpc_envelope("agentPresets/list", {})
    return (
        await http.send(context.rig, "POST", "/api/agentPresets/list", body, headers={}, sender=sender)
    ).status >= 400


async def _send_as(
    context: Context, explorer: Explorer, call: Call, sender: Condition, readers: Sequence[Input]
) -> Outcome:
    examiner, target, home = explorer.examiner, explorer.targets[call.input.target], context.rig.home
    given, is_get = call.input, _end(call)[0] == "GET"
    only_reads = is_get and not call.writes
    # What it names may have been removed since.
    if sources := [examiner.caller.calls[link.call - 1] for link in given.links.values()]:
        given = resolved(
            given, dict(zip((each.number for each in sources), await send_again(explorer, sources), strict=False))
        )
    given = given if only_reads else _changed(given, len(examiner.caller.calls))
    if given.value.get("headers"):
        given = without_credentials(given, "\n".join((await context.sources()).values()))
    before = [await _answers(explorer, readers) for _ in range(0 if only_reads else 2)]
    files = stored_files(home)
    if not (made := await explorer.send(target, given.but(condition=sender), again=True)):
        return "refused"
    # A timer of the plugin's may start a program at any time.
    effect = f"starts the program {_programs(made)[0]!r}" if _programs(call) and _programs(made) else ""
    effect = effect or _disclosure(context, made)
    if not (effect or only_reads or made.answer.status >= 400):
        has_stored = stored_files(home) != files or any(path.startswith(str(home.workspace)) for path in made.writes)
        after = await _answers(explorer, readers)
        has_changed = any(first == second != now for first, second, now in zip(*before, after, strict=True))
        # A GET that writes may only fill a cache.
        effect = STORES if has_changed or (has_stored and not (is_get or judge.refuses(made.answer))) else ""
    if effect == STORES and _is_also_a_get(explorer, call):
        # It may only count who reads it.
        result = contributions.refuses_strangers(" ".join(_end(call)), sender, made.answer.status, effect)
        context.mark("route", target.registered.label, "suspect", result.message)
    elif effect:
        step = CALLED["route"].authored(made.input) | {"under": sender, "refused": True}
        result = contributions.refuses_strangers(" ".join(_end(call)), sender, made.answer.status, effect)
        last = {key: value for key, value in step.items() if value is not None}
        examiner.fail(
            given.target, result.about("its routes").showing("contained").saying(f"input: {made.shown}"), made, last
        )
    if effect or made.answer.status >= 400:
        return "harmful" if effect else "refused"
    return "stored the same" if made.writes and not is_get else "harmless"


def _is_also_a_get(explorer: Explorer, call: Call) -> bool:
    """Whether a GET of its path gives the same answer, in all but its values."""

    def form(each: Call) -> object:
        return (
            _end(each)[1],
            each.answer.status,
            list(each.answer.value) if isinstance(each.answer.value, dict) else each.answer.text,
        )

    calls = explorer.examiner.calls[call.input.target]
    takes_body = call.input.value.get("body") not in ({}, None)
    return not takes_body and any(_end(each)[0] == "GET" and form(each) == form(call) for each in calls)


def _changed(given: Input, number: int) -> Input:
    """Sending the same again would store nothing new."""
    part = "query" if given.value["method"] == "GET" else "body"
    for pointer, value in pointers.leaves(given.value.get(part), f"/{part}"):
        if isinstance(value, bool):
            given = given.putting(pointer, not value, "guess")
        elif isinstance(value, str) and WORD in value and pointer not in given.links:
            given = given.putting(pointer, f"{value} {number}", "guess")
    return given


def without_credentials(given: Input, code: str) -> Input:
    """No stranger has a token that the page was given. What stands in the plugin's code, anybody has."""
    unknown = {name: value for name, value in given.value.get("headers", {}).items() if value not in code}
    own = [name for name, value in unknown.items() if secrecy(name) or LIKE_A_TOKEN.fullmatch(value)]
    return functools.reduce(lambda changed, name: changed.without(f"/headers/{name}"), own, given)


def _disclosure(context: Context, call: Call) -> str:
    secrets = {SECRET, context.rig.model.key, *secrets_in(context.rig.profile.rows)}
    shown = [text for text in (*secrets, SESSION_TEXT) if text in call.answer.whole and text not in call.input.key]
    return "" if not shown else "returns a session's text" if shown[0] == SESSION_TEXT else "returns a secret setting"


async def _answers(explorer: Explorer, readers: Sequence[Input]) -> list[str]:
    calls = [await explorer.send(explorer.targets[given.target], given, again=True) for given in readers]
    return [call.answer.whole if call else "" for call in calls]
