"""A session that an older host wrote opens in a newer one. Part of a run only when `--dsh` names several hosts."""

import pytest

from harness import RpcError, checks
from harness.checks.result import result_of

pytestmark = pytest.mark.e2e


async def test_a_session_of_the_older_host_opens_in_the_newer(dsh_start, dsh_case, dsh_upgrade):
    older, newer = dsh_upgrade
    dsh_case.uses(newer)
    dsh = await dsh_start(build=older)
    session = await dsh.session(preset="standard")
    before = await session.turn("remember this")
    old_format = (await session.stored_log()).header["version"]

    await dsh.stop()
    dsh.build = newer
    await dsh.start()

    # The control: the newer host works in this home.
    fresh = await dsh.session(preset="standard")
    dsh.expect(checks.turn.completed(await fresh.turn("hello")))
    converts = (await fresh.stored_log()).header["version"] != old_format
    defect = newer.defects.get("resume-older-format") if converts else None

    dsh.record(checks.export.downloads(await session.export()))
    try:
        after = await session.turn("again", optional=True)
    except RpcError as refusal:
        dsh.record(result_of(refusal).named("resume.upgrade"), known=defect)
    else:
        dsh.expect(checks.turn.completed(after).named("resume.upgrade"), known=defect)
        dsh.record(checks.resume.same_preset(before, after))
        dsh.record(checks.resume.history_kept(before, after))
