"""What a bridge relies on in any ACP engine, apart from MCP."""

import pytest

from harness import checks

pytestmark = pytest.mark.e2e


async def test_it_shakes_hands_and_answers(dsh_engine):
    turn = await (await dsh_engine.session()).greet()
    dsh_engine.record(
        "handshake",
        checks.engine.handshake(dsh_engine.greeting),
        checks.engine.answered(turn),
        checks.engine.only_frames([*dsh_engine.opening, *dsh_engine.frames]),
    )


async def test_a_cancelled_turn_stops_and_the_next_one_works(dsh_engine):
    session, stuck = await dsh_engine.session(), None
    await session.greet()
    if not dsh_engine.uses_our_model:
        # We cannot stall its model, so a call that never returns holds the turn open.
        stuck = await dsh_engine.witness(call_takes=3600)
        session = await dsh_engine.session(stuck)
        await session.greet()
    turn = await session.cancelled_turn(stuck)
    dsh_engine.record("cancel", checks.engine.cancelled(turn), checks.engine.answered(await session.greet()))


async def test_it_announces_commands(dsh_engine):
    session = await dsh_engine.session()
    await session.greet()
    dsh_engine.record_optional("commands", checks.engine.announced_commands(await session.announcements()))


async def test_a_skill_on_disk_reaches_the_model(dsh_engine):
    turn = await (await dsh_engine.session()).greet()
    dsh_engine.record_optional("skills", checks.engine.skill_reached_model(dsh_engine.skill, turn))
