"""The chain of the host's own MCP client names its first broken link."""

import pytest

from harness import checks


@pytest.mark.turns_red("mcp.chain", "mcp.control")
async def test_servers_that_are_set_up_wrongly(dsh_start, red):
    dsh = await dsh_start(boot=False)
    left_out, wrong_token, no_env, sound = [await dsh.witness(kind) for kind in ("stdio", "http", "stdio", "stdio")]
    wrong_token.headers = {"Authorization": "Bearer not-the-token"}
    no_env.env = {}
    dsh.edit_patch([witness.for_host() for witness in (wrong_token, no_env, sound)])
    await dsh.start()
    rows, session = await dsh.rows(), await dsh.session()

    def chain(witness, turn, stored):
        return checks.mcp.host_chain(witness.testimony(), rows, turn, stored)

    for witness, says in [(left_out, "is missing"), (wrong_token, "wrong bearer"), (no_env, "without its `env`")]:
        turn = await witness.ask(session, insist=True)
        red(chain(witness, turn, turn.logged), says)

    claimed = await session.turn("Call it.", "I called it, and it returned nonce-0123456789abcdef.")
    red(chain(sound, claimed, claimed.logged), 'link 4 of 6, "called"')
    turn = await sound.ask(session)
    assert chain(sound, turn, turn.logged)
    red(chain(sound, turn, claimed.logged), 'link 6 of 6, "paired in the stored log"')
    red(checks.mcp.out_of_reach(sound.testimony(), turn.requests), "called it")
