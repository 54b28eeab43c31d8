"""Gather the evidence that an `expect` step asks about, and give it to the checks that the suites use."""

from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING

from harness.checks import expected, export, isolation, log, mcp, page, resume, routing, scenario, tools, turn
from harness.checks.result import Result, chain
from harness.drivers.rig import Rig
from harness.evidence.acp import OPENINGS, Frame, sent
from harness.evidence.turn import Turn
from harness.expectations.steps import judge_request, read_file
from harness.scenario.expect_keys import Expect
from harness.scenario.track import Track, missing
from harness.system.placeholders import fill
from harness.system.waiting import until

if TYPE_CHECKING:
    from harness.scenario.player import Player


async def judge(player: "Player", expect: Expect) -> AsyncIterator[Result]:
    rig = player.rig
    for row, phase in expect.rows.items():
        yield await _row(rig, row, active=phase == "active", seconds=rig.timeouts.boot * player.reloading)
    if expect.preset:
        yield tools.preset_in_force(await player.track.session.preset(), expect.preset)
    if expect.turns_needed:
        if len(player.track.turns) < expect.turns_needed:
            missing("a turn that has ended")
        for result in (*_latest_turn(rig, player.track, expect), *_kept(player.track, expect)):
            yield result
    if "turns" in expect.kept:
        yield scenario.turns_stored(await player.track.session.stored_log(), player.track.said)
    if expect.log:
        session = player.track.session
        await session.stored_log()
        yield log.valid(session.log_path)
        yield export.downloads(await session.export())
    for name, text in expect.workspace.items():
        yield await read_file(rig, name, text)
    if expect.home:
        files = (path for path in rig.home.user.rglob("*") if path.is_file())
        yield isolation.kept_to_dsh_home([path.relative_to(rig.home.user).as_posix() for path in files], ())
    if expect.page:
        text = str(fill(expect.page.text, rig.placeholders))
        yield page.shows(await player.page.sighting(text, selector=expect.page.selector, seconds=expect.page.within))


async def ask_witness(rig: Rig, track: Track) -> Result:
    """Only a call made in this turn counts."""
    witness, session = rig.own_witness, track.session
    asked = await (rig.engine.ask(session, witness) if hasattr(rig, "engine") else witness.ask(session))
    track.add(asked)
    seen, frames = witness.testimony(since=asked.started), rig.store.read("acp", Frame)
    stored = (await session.stored_log()).turn_with(asked.prompt)
    if not (exchange := routing.exchange_of(asked, frames)):
        return mcp.host_chain(seen, await rig.rows(), asked, stored)
    # What counts is how the engine process that got the prompt was given this session.
    pid = exchange.request.pid
    own = [frame for frame in frames if frame.pid == pid and frame.session in ("", exchange.session)]
    method = next((frame.method for frame in reversed(sent(own, *OPENINGS[1:]))), OPENINGS[0])
    links = [*mcp.engine_links(seen, own, exchange, asked.requests, method), mcp.logged(seen, stored)]
    return chain(links).named("mcp.chain")


async def _row(rig: Rig, row: str, *, active: bool, seconds: float) -> Result:
    async def verdict() -> Result:
        return scenario.row_is(await rig.rows(), row, active=active)

    await until(verdict, seconds)
    return await verdict()


def _latest_turn(rig: Rig, track: Track, expect: Expect) -> Iterator[Result]:
    latest, known = track.turns[-1], rig.placeholders
    if expect.answered_by:
        yield _answered_by(expect.answered_by, latest, rig.store.read("acp", Frame), resumed=track.resumed)
    if expect.reply:
        yield turn.replied(latest, str(fill(expect.reply, known)))
    if (expect.tools or expect.request) and not latest.requests:
        yield expected.no_request(latest).named("tools.expected" if expect.tools else "turn.request")
        return
    if expect.tools:
        request = latest.requests[0]
        whose = "the engine" if request.party == "engine" else f"the preset {latest.preset}"
        yield from judge_request(request, whose, expect.tools)
    if (wanted := expect.request) and (wanted.contains or wanted.lacks):
        contains, lacks = fill([wanted.contains, wanted.lacks], known)
        yield scenario.request_says(latest.requests[0], contains=contains, lacks=lacks)
    if wanted and wanted.names_only_offered_tools:
        yield scenario.names_only_offered_tools(latest.requests[0])
    if result := expect.result:
        yield turn.tool_returned(latest, result.tool, str(fill(result.contains, known)), error=result.error)


def _answered_by(party: str, latest: Turn, frames: list[Frame], *, resumed: bool) -> Result:
    if party == "engine":
        return (routing.engine_answered_again if resumed else routing.engine_answered)(latest, frames)
    return (routing.stayed_native_again if resumed else routing.stayed_native)(latest, frames)


def _kept(track: Track, expect: Expect) -> Iterator[Result]:
    for name, check in (("preset", resume.same_preset), ("tools", resume.same_tools), ("history", resume.history_kept)):
        if name in expect.kept:
            yield check(*track.turns[-2:])
