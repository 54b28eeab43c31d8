"""A session can be downloaded in every state, unless its log is invalid."""

import httpx
import pytest

from harness import Profile, checks, stall
from harness.drivers.host.client import EXPORT_ROUTE
from harness.system.paths import PLUGINS

pytestmark = pytest.mark.e2e


async def test_a_blank_session(dsh):
    session = await dsh.session()
    dsh.expect(checks.export.downloads(await session.export()))


async def test_a_live_session(dsh):
    session = await dsh.session()
    await session.turn("hello")
    dsh.expect(checks.export.downloads(await session.export()))


async def test_a_session_in_mid_turn(dsh):
    session = await dsh.session()
    turn = await session.prompt("hello", stall("Let me think"))
    await turn.reached_last_step()
    dsh.expect(checks.export.downloads(await session.export()))
    await session.cancel()
    await turn.ended()


async def test_a_cold_session(dsh):
    session = await dsh.session()
    await session.turn("hello")
    await dsh.restart()
    dsh.expect(checks.export.downloads(await session.export()))


@pytest.mark.parametrize("method", ["HEAD", "GET"])
async def test_bad_requests(dsh, method):
    session = await dsh.session()
    async with httpx.AsyncClient(base_url=dsh.host.client.origin, trust_env=False, timeout=dsh.timeouts.turn) as guest:
        no_login = await guest.request(method, EXPORT_ROUTE, params={"sessionId": session.id})
    unknown = await dsh.request(method, EXPORT_ROUTE, params={"sessionId": "session-unknown"})
    no_id = await dsh.request(method, EXPORT_ROUTE)

    dsh.record(checks.export.answers(no_login.status_code, 401, f"{method} without the cookie"))
    dsh.record(checks.export.answers(unknown.status_code, 404, f"{method} for an unknown session"))
    dsh.record(checks.export.answers(no_id.status_code, 400, f"{method} without a session id"))


async def test_an_unadvertised_call_is_refused_live_and_cold(dsh_start):
    dsh = await dsh_start(Profile(plugins=[PLUGINS / "stray-call"]))
    session = await dsh.session()
    await session.turn("log a stray call")
    reason_and_row = ("has no advertised tool lifecycle", "(tool/call, seq ")
    known = dsh.build.defects.get("accepts-unadvertised-call")

    dsh.expect(checks.export.refused(await session.export(), *reason_and_row), known=known)
    await dsh.restart()
    dsh.expect(checks.export.refused(await session.export(), *reason_and_row), known=known)
