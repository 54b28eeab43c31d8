"""The host's own MCP client really calls the servers that it is given, and no others."""

import pytest

from harness import checks

pytestmark = pytest.mark.e2e


async def test_a_nonce_travels_from_the_witness_to_the_model_and_the_log(dsh_start, dsh_settings):
    dsh = await dsh_start(dsh_settings.subject, boot=False)
    witnesses = [await dsh.witness("stdio"), await dsh.witness("http")]
    dsh.edit_patch([*dsh.profile.patch_entries(), *(witness.for_host() for witness in witnesses)])
    await dsh.start()
    rows = await dsh.rows()
    for witness in witnesses:
        session = await dsh.session()
        turn = await witness.ask(session)
        stored = (await session.stored_log()).turn_with(turn.prompt)
        result = checks.mcp.host_chain(witness.testimony(), rows, turn, stored)
        dsh.record(result.blaming("host") if dsh.profile.bare else result)

    # The control: the same script and the same running witness, on a host that was not given it.
    control = await dsh_start(shared=True)
    turn = await witnesses[0].ask(await control.session(), insist=True)
    control.expect(checks.mcp.out_of_reach(witnesses[0].testimony(since=turn.started), turn.requests))
