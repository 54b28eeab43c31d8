"""What the engine sends in a turn arrives in the session."""

import json
from itertools import zip_longest

from harness.checks.carried.absence import absent
from harness.checks.carried.premise import given_the_exchange
from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.checks.routing import how_it_ended, squeezed
from harness.evidence.acp import Exchange, dig, items, updates
from harness.evidence.relayed import Relayed

SCRIPTED = "use the scripted engine, with no fault"
STOP_MEANINGS = {
    "max_tokens": "its answer was cut off",
    "max_turn_requests": "it gave up before it was done",
    "refusal": "it refused to go on",
}


def first_difference(sent: str, got: str) -> str:
    at = next((at for at, (one, other) in enumerate(zip_longest(sent, got)) if one != other), 0)
    around = slice(max(at - 20, 0), at + 40)
    return f"{len(got)} characters for {len(sent)}. At {at}, {sent[around]!r} became {got[around]!r}"


@check("bridge.text")
@given_the_exchange
def exact_text(seen: Relayed, exchange: Exchange) -> Result:
    """Character for character, apart from white space at the two ends."""
    sent, stored = exchange.text.strip(), seen.words().strip()
    if not sent:
        return inconclusive("the engine said nothing", SCRIPTED)
    if sent not in stored or stored.count(sent[:40]) > sent.count(sent[:40]):
        changed = f"the engine's reply was changed, and {how_it_ended(seen.turn)}"
        return failed(f"{changed}. The session has {first_difference(sent, stored)}", "plugin")
    pieces = updates(exchange.frames, "agent_message_chunk")
    return passed(f"{len(sent)} characters in {len(pieces)} pieces arrived exactly as sent")


@check("bridge.thoughts")
@given_the_exchange
def thoughts_shown(seen: Relayed, exchange: Exchange) -> Result:
    """As reasoning, or at least set apart from the answer."""
    thought, answer, text = squeezed(exchange.thoughts), squeezed(exchange.text), squeezed(seen.words())
    if not thought:
        return inconclusive("the engine sent no thought", SCRIPTED)
    if text == thought + answer:
        return failed(f"the engine's thoughts are shown as part of its answer: {seen.words()[:300]!r}", "plugin")
    if answer not in text:
        return failed(f"after its thoughts the engine said {answer!r}, and the session has {text[:300]!r}", "plugin")
    if thought == (reasoning := squeezed(seen.words("reasoning"))) or thought in text:
        return passed("the engine's thoughts are shown apart from its answer")
    if reasoning:
        return failed(f"the engine's thoughts were changed: {first_difference(thought, reasoning)}", "plugin")
    return absent("the engine's thoughts are not shown")


@check("bridge.plan")
@given_the_exchange
def plan_shown(seen: Relayed, exchange: Exchange) -> Result:
    """Each plan replaces the one before, so the session must end with the last."""
    if not (plans := updates(exchange.frames, "plan")):
        return inconclusive("the engine sent no plan", SCRIPTED)
    if seen.turn.logged.ending != "completed":
        return failed(f"the engine sent a plan ({plans[0].ref}), and {how_it_ended(seen.turn)}", "plugin")
    last = _tasks(items(plans[-1].update, "entries"))
    if lists := [row for row in seen.rows if row.get("type") == "todo/write"]:
        if (stored := _tasks(items(lists[-1], "data", "todos"))) != last:
            return failed(f"the engine's last plan is {last} ({plans[-1].ref}), the session's {stored}", "plugin")
        return passed("the session's list of tasks is the engine's last plan")
    logged = json.dumps(seen.rows, ensure_ascii=False)
    if not (shown := [content for content, _ in last if content in logged]):
        return absent("the engine's plan is not shown")
    if len(shown) < len(last):
        return failed(f"of the {len(last)} tasks of the engine's last plan, the session has only {shown}", "plugin")
    return passed("the session shows the tasks of the engine's last plan")


def _tasks(entries: list[object]) -> list[tuple[str, str]]:
    return [(str(dig(entry, "content")), str(dig(entry, "status"))) for entry in entries]


@check("bridge.stop_reason")
@given_the_exchange
def stop_reason_shown(seen: Relayed, exchange: Exchange) -> Result:
    """A turn that the engine broke off does not pass for a whole answer."""
    if not exchange.reply or (reason := str(exchange.stop_reason)) not in STOP_MEANINGS:
        return inconclusive(f"the engine stopped with {exchange.stop_reason}", SCRIPTED)
    stopped = f"the engine's stop reason was {reason} ({exchange.reply.ref}): {STOP_MEANINGS[reason]}"
    said, shown, logged = squeezed(exchange.text), squeezed(seen.words()), seen.turn.logged
    if logged.ending == "completed" and shown in said:
        return failed(f"{stopped}. Yet {how_it_ended(seen.turn)}, and nothing tells the user", "plugin")
    if said not in shown and not logged.error:
        return failed(f"{stopped}. What it had said is lost: the session has {seen.words()[:300]!r}", "plugin")
    return passed(f"{stopped}, and {how_it_ended(seen.turn)}")


@check("bridge.error")
@given_the_exchange
def error_told(seen: Relayed, exchange: Exchange) -> Result:
    """The user reads the engine's own words."""
    if not exchange.reply or not (words := exchange.reply.error_words):
        return inconclusive("the engine answered with no error", SCRIPTED)
    if words in seen.told:
        return passed(f"the user is shown the engine's error: {words}")
    error = f"the engine answered with the error {words!r} ({exchange.reply.ref}), and the user is not shown it"
    return failed(f"{error}: {how_it_ended(seen.turn)}", "plugin")
