"""Do the servers of DSH's connector store reach the engine through a bridge, and does a call come back to the log?"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from harness.checks import mcp
from harness.checks.bridge import not_promised
from harness.checks.result import Result, chain, check, failed, passed
from harness.checks.routing import exchange_of, first_broken, stored_turn
from harness.evidence.acp import OPENINGS, Frame, dig, sent
from harness.evidence.turn import Turn
from harness.evidence.witness import Testimony
from harness.session_log import SessionLog

Servers = Sequence[Mapping[str, Any]]


@check("mcp.forwarded")
def forwarded(
    frames: Sequence[Frame], wanted: Servers, withheld: Collection[str] = (), *, promised: bool = True
) -> Result:
    """The last session/new has the `wanted` servers in ACP's form, and none of those named in `withheld`."""
    return _compare(frames, OPENINGS[:1], wanted, withheld, promised)


@check("resume.mcp")
def forwarded_again(frames: Sequence[Frame], wanted: Servers, withheld: Collection[str] = ()) -> Result:
    """The same for session/load: an engine forgets a session's servers with its process."""
    return _compare(frames, OPENINGS[1:], wanted, withheld, promised=True)


@check("mcp.chain")
def whole_chain(seen: Testimony, frames: Sequence[Frame], turn: Turn, log: SessionLog) -> Result:
    """From the connector store, through the bridge and the engine to the witness, and back into the stored log."""
    openings = sent(frames, *OPENINGS)
    requests = [request for request in turn.requests if request.party == "engine"]
    method = openings[-1].method if openings else OPENINGS[0]
    by_engine = mcp.engine_links(seen, frames, exchange := exchange_of(turn, frames), requests or None, method)
    links = [*by_engine, mcp.logged(seen, stored_turn(turn, log))]
    is_bridges = not exchange or first_broken(links) in (links[0].name, links[-1].name)
    # A refused client may have lost its token on either side of the tap.
    return chain(links, "plugin" if is_bridges else "unknown" if seen.of("refused") else "engine")


def _compare(
    frames: Sequence[Frame], methods: Sequence[str], wanted: Servers, withheld: Collection[str], promised: bool
) -> Result:
    if not (openings := sent(frames, *methods)):
        return failed(f"the engine got no {' or '.join(methods)}", "plugin")
    where = f"{openings[-1].method} ({openings[-1].ref})"
    given = {str(dig(server, "name")): server for server in openings[-1].servers}
    if wanted and not any(server["name"] in given for server in wanted):
        finding = f"{where} has none of the {len(wanted)} server(s) of storages/mcp_connector.json"
        return failed(finding, "plugin") if promised else not_promised(finding, "mcp")
    problems = [f'"{name}" should have been left out' for name in withheld if name in given]
    for server in wanted:
        name = server["name"]
        found = _differences(given[name], server) if name in given else ["is missing"]
        problems += [f'"{name}" {difference}' for difference in found]
    if problems:
        return failed(f"in {where}, " + "\n".join(problems), "plugin")
    return passed(f"{where} has the {len(wanted)} expected server(s), and not the {len(withheld)} to leave out")


def _differences(given: Mapping[str, Any], wanted: Mapping[str, Any]) -> Iterator[str]:
    for key, value in wanted.items():
        if key in ("env", "headers"):
            yield from _pair_differences(key, given.get(key), value)
        elif given.get(key) != value:
            yield f"has {key} {given.get(key)!r}, not {value!r}"


def _pair_differences(key: str, given: Any, wanted: Servers) -> Iterator[str]:
    """Values are left out of the message: they are tokens."""
    if not isinstance(given, list):
        shape = "a mapping" if isinstance(given, dict) else type(given).__name__
        yield f"has `{key}` as {shape}; ACP wants a list of {{name, value}}"
        return
    fold = str.lower if key == "headers" else str
    for pair in wanted:
        values = [dig(each, "value") for each in given if fold(str(dig(each, "name"))) == fold(pair["name"])]
        if values != [pair["value"]]:
            state = "lacks" if not values else "repeats" if len(values) > 1 else "has another value for"
            yield f"{state} {pair['name']} in `{key}`"
