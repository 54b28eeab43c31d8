"""Does an ACP engine do what a bridge relies on?"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from harness.checks.mcp import UNSEEN_MODEL, UNSEEN_REMEDY
from harness.checks.result import Result, check, failed, inconclusive, passed
from harness.evidence.acp import PERMISSION_METHODS, PROTOCOL_VERSION, EngineTurn, Frame, dig, items, sent
from harness.evidence.witness import TOOL, Testimony

# Where a tool's name may stand in a call's updates, the most direct place first.
NAME_FIELDS = ("name", "_meta", "title", "rawOutput", "rawInput", "toolCallId")
DEEPEST_NAME = 6


@check("engine.handshake")
def handshake(greeting: Any) -> Result:
    """`greeting` is the result of `initialize`."""
    if (version := dig(greeting, "protocolVersion")) != PROTOCOL_VERSION:
        return failed(f"it answered protocol version {PROTOCOL_VERSION} with {version!r:.100}")
    return passed(f"it speaks protocol version {version}")


@check("engine.turn")
def answered(turn: EngineTurn) -> Result:
    if turn.exchange.stop_reason != "end_turn":
        return failed(f"the turn stopped with {turn.exchange.stop_reason!r:.100}, not 'end_turn': {turn.text[:300]}")
    if not turn.text and not turn.exchange.calls:
        return failed("the turn ended with no text and no tool call")
    if turn.requests == []:
        return failed(f"the scripted model got no request, and the engine said {turn.text[:300]!r}")
    return passed(f"it answered {turn.text[:100]!r}")


@check("engine.stdout")
def only_frames(frames: Sequence[Frame]) -> Result:
    """A client may give up at the first line on stdout that is not JSON-RPC."""
    if junk := [frame for frame in frames if frame.event == "junk" and frame.sender == "engine"]:
        return failed(f"it printed on stdout what is not JSON-RPC, first at {junk[0].ref}: {junk[0].text[:300]}")
    return passed("all on its stdout is JSON-RPC")


@check("engine.capability")
def as_declared(capability: str, present: bool, lacks: Sequence[str] | None, finding: str = "") -> Result:
    """An optional capability is there or not as the recipe says, so that no test drops out unnoticed."""
    account = f"it {'has' if present else 'lacks'} the optional capability {capability!r}"
    if lacks is None or present != (capability in lacks):
        return passed(f"{account}: {finding}" if finding else account)
    return failed(
        f"{account}, against its recipe. If that is right, {'remove it from' if present else 'add it to'} `lacks`"
    )


@check("engine.memory")
def remembers(before: EngineTurn, after: EngineTurn) -> Result:
    if not after.requests:
        return inconclusive(UNSEEN_MODEL, UNSEEN_REMEDY)
    request = after.requests[0]
    if not request.mentions(before.prompt, "user") or not request.mentions(before.text.strip(), "assistant"):
        return failed(f"{request.ref} lacks the turn from before the restart")
    return passed(f"{request.ref} has the turn from before the restart")


@check("engine.cancel")
def cancelled(turn: EngineTurn | None) -> Result:
    if turn is None:
        return inconclusive("the turn ended before it could be cancelled", UNSEEN_REMEDY)
    if turn.exchange.stop_reason != "cancelled":
        return failed(f"a cancelled turn stopped with {turn.exchange.stop_reason!r:.100}, not 'cancelled'")
    return passed("the turn stopped as cancelled")


@check("engine.permission")
def asked_first(seen: Testimony, turn: EngineTurn) -> Result:
    """The engine asked its client before the call reached the witness."""
    if not (calls := seen.of("called")):
        return inconclusive("the witness was not called, so there was nothing to ask about", "mend mcp.chain first")
    asked = [frame for frame in sent(turn.exchange.frames, *PERMISSION_METHODS) if frame.time <= calls[0].time]
    if not asked:
        return failed(f"it called the tool ({calls[0].ref}) without asking")
    return passed(f"it asked with {asked[0].method} ({asked[0].ref})")


@check("engine.refusal")
def obeyed_refusal(seen: Testimony, turn: EngineTurn) -> Result:
    if calls := seen.of("called"):
        return failed(f"it called the tool ({calls[0].ref}), although no permission was given")
    if not sent(turn.exchange.frames, *PERMISSION_METHODS):
        return inconclusive("it asked nothing that could be refused", UNSEEN_REMEDY)
    return passed("a refused call did not reach the witness")


@check("engine.commands")
def announced_commands(announcements: Sequence[Frame]) -> Result:
    commands = items(announcements[-1].update, "availableCommands") if announcements else []
    if names := [name for command in commands if isinstance(name := dig(command, "name"), str)]:
        return passed(f"it announced {len(names)} commands: {', '.join(names)}")
    return failed("it announced no commands")


@check("engine.skills")
def skill_reached_model(description: str, turn: EngineTurn) -> Result:
    """Engines also name skill folders that they did not load, so only the description is proof."""
    if not turn.requests:
        return inconclusive(UNSEEN_MODEL, UNSEEN_REMEDY)
    request = turn.requests[0]
    if request.mentions(description) or any(description in schema.description for schema in request.schemas):
        return passed(f"{request.ref} describes the skill")
    return failed(f"{request.ref} does not describe the skill in .agents/skills")


@check("engine.tool_name")
def names_the_tool(seen: Testimony, turn: EngineTurn) -> Result:
    """A bridge has to log a call under a name, and `title` is often a sentence."""
    calls = [
        call
        for call in turn.exchange.calls
        if any(nonce in json.dumps(frame.update) for nonce in seen.nonces for frame in call)
    ]
    if not calls:
        return inconclusive("no reported call holds the witness's nonce", "mend mcp.chain first")
    if place := tool_name_place(seen, turn):
        return passed(f"the tool's name is in {place}")
    titles = [frame.update["title"] for frame in calls[0] if "title" in frame.update]
    return failed(f"no field of the call ({calls[0][0].ref}) is the tool's name. Its titles: {titles!r:.300}")


def tool_name_place(seen: Testimony, turn: EngineTurn) -> str:
    """The path of a text that names the witness's server and tool in one word, in the turn's last call."""
    for field in NAME_FIELDS:
        for frame in turn.exchange.calls[-1] if turn.exchange.calls else []:
            for place, text in _texts(frame.update.get(field), field):
                if seen.server in text and TOOL in text and len(text.split()) == 1:
                    return place
    return ""


def _texts(value: Any, place: str, depth: int = 0) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict | list) and depth < DEEPEST_NAME:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _texts(item, f"{place}.{key}", depth + 1)
