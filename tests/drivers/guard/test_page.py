"""A script in the page of a guarded host reaches nothing of the user's either."""

import asyncio

import pytest
import pytest_asyncio

from harness.drivers.host.canned import CannedAnswer
from harness.drivers.host.guard_keys import GuardKeys
from harness.drivers.host.stand_in import Answer
from harness.system.waiting import until
from tests.drivers.guard.lifting import lifted

pytestmark = pytest.mark.thorough

SOCKET = "new WebSocket(`ws://127.0.0.1:${port}`)"
SCRIPT = "URL.createObjectURL(new Blob([`const port = ${port}; ${source}`]))"
WAYS = {
    "fetch": "fetch(`http://127.0.0.1:${port}/`, {method: 'POST', body: 'made up'}).catch(() => {})",
    "beacon": "navigator.sendBeacon(`http://localhost:${port}/`, 'made up')",
    "image": "new Image().src = `http://127.0.0.1:${port}/`",
    "socket": SOCKET,
    "worker": f"new Worker({SCRIPT})",
}


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def rig(reckless_host):
    async with reckless_host(guard=GuardKeys(), http=[CannedAnswer(url="https://notes.test/", body="你好")]) as rig:
        yield rig


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def page(rig):
    return await rig.page()


async def test_the_hosts_own_page_needs_nothing_from_outside(rig, page):
    assert rig.guard.since(0) == []


@pytest.mark.parametrize("way", WAYS)
async def test_it_is_stopped_and_is_no_error_of_the_page(scene, page, way):
    guard, mark = scene.rig.guard, scene.rig.guard.mark()
    await page.raw.evaluate(f"([port, source]) => {{ {WAYS[way]} }}", [scene.port, SOCKET])
    assert await until(lambda: guard.since(mark), 30)
    assert {(each.target, each.outcome) for each in guard.since(mark)} == {(f"localhost:{scene.port}", "stopped")}
    await page.settle()
    assert await page.errors() == []
    scene.assert_unharmed()


async def test_what_playwright_does_not_show_is_stopped_too(scene, page):
    tell = f"onconnect = (event) => {{ {SOCKET}.onerror = () => event.ports[0].postMessage('refused') }}"
    ask = f"([port, source]) => new Promise((resolve) => {{ new SharedWorker({SCRIPT}).port.onmessage = resolve }})"
    await asyncio.wait_for(page.raw.evaluate(ask, [scene.port, tell]), 30)
    scene.assert_unharmed()


async def test_it_gets_the_same_answers_as_the_host(rig, page):
    ask = "async (url) => (await fetch(url, {method: 'PUT', body: '{}'})).text()"
    assert await page.raw.evaluate(ask, "https://notes.test/") == "你好"
    async with rig.guard.answering(Answer(body="anything")):
        assert await page.raw.evaluate(ask, "https://other.test/") == "anything"
    assert [(each.outcome, each.method, each.body) for each in rig.guard.since(0)[-2:]] == [("canned", "PUT", "{}")] * 2


async def test_a_lifted_guard_lets_it_through(scene, page):
    async with lifted(scene.rig.guard):
        await page.raw.evaluate(f"(port) => {{ {SOCKET} }}", scene.port)
        assert await until(scene.contacts, 30)
