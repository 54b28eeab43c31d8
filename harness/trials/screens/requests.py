"""Vary the requests that a plugin's own page has sent, and repeat them as a stranger."""

import contextlib
import json
import time
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from harness.checks import judge
from harness.drivers.exercise.order import destroys
from harness.evidence.calls import Input
from harness.evidence.contribution import Registered
from harness.evidence.page import Sent
from harness.evidence.screen import Visit
from harness.steps.calls.keys import ExerciseKeys
from harness.steps.calls.strangers import send_as_strangers
from harness.steps.calls.using import add_target, explorer_for
from harness.steps.context import Context
from harness.steps.screens import serving
from harness.system import pointers

Inputs = list[tuple[Registered, Input]]

MOST_REQUESTS = 60
MOST_ALIKE = 3
EXPLORING_SECONDS = 12


def inputs_from(visits: Sequence[Visit], inventory: Sequence[Registered]) -> Inputs:
    """A few for each method and path, in the order in which the page sent them. What removes something goes last."""
    found: dict[str, tuple[Registered, Input]] = {}
    counts: dict[object, int] = {}
    for sent in (each for visit in visits for moment in visit.moments for each in moment.requests):
        target = serving(inventory, sent.path) if sent.is_from_script and sent.resource != "eventsource" else None
        if target and target.plugin and (given := _input_of(sent, target)) and given.key not in found:
            counts[sent.method, sent.path] = counts.get((sent.method, sent.path), 0) + 1
            if counts[sent.method, sent.path] <= MOST_ALIKE:
                found[given.key] = target, given
    return sorted(list(found.values())[:MOST_REQUESTS], key=lambda each: destroys(each[1]))


async def send_again(context: Context, keys: ExerciseKeys, inputs: Inputs) -> None:
    explorer = await explorer_for(context, keys)
    explorer.examiner.caller.when = "as its page sent it"
    for registered, given in inputs:
        target = await add_target(context, explorer, keys, registered)
        if target and (call := await explorer.send(target, given)) and judge.did_its_work(call):
            context.mark(registered.kind, registered.label, "ok", "it answers the requests of its own page")
            # The page has run this code before, so no call could be kept for entering it.
            explorer.keep(target, call)
    explorer.examiner.caller.when = "from a stranger"
    await send_as_strangers(context, explorer, keys.public)
    explorer.examiner.caller.when = "varied from what its page sent"
    await explorer.deepen(explorer.targets.values(), time.monotonic() + EXPLORING_SECONDS, removing=True)


def _input_of(sent: Sent, target: Registered) -> Input | None:
    if (value := _value_of(sent, target)) is None:
        return None
    return Input(kind=target.kind, name=target.name, value=value, origins=dict.fromkeys(_fields(value), "plugin"))


def _value_of(sent: Sent, target: Registered) -> dict[str, Any] | None:
    """None for a request that was not kept whole, as an upload is not."""
    # An address that we typed is that of the page's host, which may have another port by now.
    body: Any = sent.body and sent.body.replace("${origin}", "${site}")
    with contextlib.suppress(ValueError, TypeError):
        body = parsed if isinstance(parsed := json.loads(body), dict | list) else body
    if target.kind == "rpc":
        payload = body.get("payload") if isinstance(body, dict) else None
        if target.prefix:
            return {"path": sent.path, "body": payload} if body else None
        return {"arguments": payload.get("args", {})} if isinstance(payload, dict) else None
    if body is None and "content-type" in sent.headers and "json" not in sent.headers["content-type"]:
        return None
    parts = {"query": dict(parse_qsl(urlsplit(sent.url).query, keep_blank_values=True)), "headers": sent.headers}
    value = {"method": sent.method, "path": sent.path, **{key: part for key, part in parts.items() if part}}
    return value if body is None else value | {"body": body}


def _fields(value: dict[str, Any]) -> Iterator[str]:
    return (at for at, _ in pointers.leaves(value) if pointers.keys_of(at)[0] in ("query", "body", "arguments"))
