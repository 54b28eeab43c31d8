"""An engine really uses the MCP servers that a session is handed, and no others."""

import pytest

from harness import checks

pytestmark = pytest.mark.e2e

# One engine's lateness is a race, which it may win now and then.
FIRST_PROMPTS = 5


@pytest.mark.parametrize("transport", ["stdio", "http", "sse"])
async def test_a_nonce_travels_the_whole_chain(dsh_engine, transport):
    if transport == "stdio" or dsh_engine.advertises(transport):
        witness = await dsh_engine.witness(transport)
        turn = await (await dsh_engine.session(witness)).ask(witness)
        dsh_engine.record(transport, checks.mcp.engine_chain(witness.testimony(), dsh_engine.frames, turn))


async def test_the_engine_knows_a_server_only_from_the_session(dsh_engine):
    witness = await dsh_engine.witness()
    control = await (await dsh_engine.session()).attempt(witness, insist=True)
    unreached = checks.mcp.out_of_reach(witness.testimony(), control.requests)
    await (await dsh_engine.session(witness)).ask(witness)
    dsh_engine.record("control", unreached, checks.mcp.not_in_config(witness.name, dsh_engine.config_files()))


async def test_a_server_is_private_to_its_session(dsh_engine):
    witness = await dsh_engine.witness()
    await (await dsh_engine.session(witness)).ask(witness)
    other = await (await dsh_engine.session()).attempt(witness, insist=True)
    dsh_engine.record("private-servers", checks.mcp.private(witness.testimony(since=other.started), other.requests))


async def test_the_first_prompt_has_the_tools_of_a_server_that_takes_a_second(dsh_engine):
    for _ in range(FIRST_PROMPTS if dsh_engine.engine.is_late else 1):
        witness = await dsh_engine.witness(listing_takes=1)
        turn = await (await dsh_engine.session(witness)).attempt(witness)
        if not (result := checks.mcp.offered_at_once(witness.testimony(), turn.requests)):
            break
    dsh_engine.record("first-prompt", result)


async def test_it_asks_for_permission_and_obeys_a_refusal(dsh_engine):
    witness = await dsh_engine.witness()
    session = await dsh_engine.session(witness)
    allowed = await session.ask(witness)
    if dsh_engine.record_optional("permission", checks.engine.asked_first(witness.testimony(), allowed)):
        refused = await session.ask(witness, approve=False)
        dsh_engine.record("permission", checks.engine.obeyed_refusal(witness.testimony(since=refused.started), refused))


async def test_a_call_names_its_tool_whatever_its_title_is(dsh_engine):
    witness = await dsh_engine.witness()
    turn = await (await dsh_engine.session(witness)).ask(witness)
    place = checks.engine.tool_name_place(witness.testimony(), turn).partition(".")[0]
    dsh_engine.record_optional("tool-name", checks.engine.names_the_tool(witness.testimony(), turn), cell=f"in {place}")


@pytest.mark.parametrize("way", ["load", "resume"])
async def test_a_new_process_remembers_the_session_and_uses_its_new_server(dsh_engine, way):
    if dsh_engine.advertises(way):
        # An engine keeps the old server's name in the history, so each process gets a witness of its own.
        old, new = await dsh_engine.witness(), await dsh_engine.witness()
        session = await dsh_engine.session(old)
        before = await session.ask(old)
        await dsh_engine.restart()
        await dsh_engine.reopen(session, f"session/{way}", new)
        after = await session.ask(new)
        proof = checks.mcp.engine_chain(new.testimony(), dsh_engine.frames, after, f"session/{way}")
        dsh_engine.record(way, proof, checks.engine.remembers(before, after))
