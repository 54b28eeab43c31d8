"""A host that is guarded from its start to its stop: its journal, its stand-in and its injected faults."""

import ipaddress
import socket
import sys

import pytest
import pytest_asyncio
from aiohttp import web

from harness.drivers.host.canned import CannedAnswer
from harness.drivers.host.guard_keys import GuardKeys
from harness.drivers.host.stand_in import Answer
from harness.evidence.guard import MARK
from harness.report.evidence import keep_file
from tests.drivers.guard.lifting import lifted

NOTES = "https://notes.test/notes"


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def service():
    async def answer(request):
        return web.Response(text=f"real {await request.text()}")

    runner = web.ServerRunner(web.Server(answer))
    await runner.setup()
    await web.TCPSite(runner, "127.0.0.1", 0).start()
    yield f"http://localhost:{runner.addresses[0][1]}"
    await runner.cleanup()


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def rig(reckless_host, service):
    bodies = {NOTES: "canned", f"{service}/canned": "canned", "https://notes.test/": "the root"}
    http = [CannedAnswer(url=url, body=body) for url, body in bodies.items()]
    async with reckless_host(guard=GuardKeys(), http=http) as rig:
        yield rig


async def test_the_hosts_own_start_and_work_leave_no_record(rig):
    await rig.sessions[0].turn("Hello", "Hello.")
    assert rig.guard.since(0) == []
    assert rig.home.start_folder != rig.home.workspace


@pytest.mark.parametrize(
    ("way", "file"), [("write", "writes.js"), ("fetch", "connections.js"), ("stream", "writes.js")]
)
async def test_each_attempt_is_recorded_with_its_line(scene, way, file):
    for _ in range(2):
        _, [stop] = await scene.recorded(way)
        assert (stop.outcome, stop.plugin, stop.file, stop.line > 0) == ("stopped", "dsh-reckless", file, True)
    scene.assert_unharmed()


@pytest.mark.parametrize("way", ["write", "promise", "callback", "stream", "worker"])
async def test_a_write_in_the_runs_folder_is_recorded_once(scene, way):
    file = scene.rig.home.dsh / f"笔记 {way}"
    _, records = await scene.recorded(way, file=str(file))
    # A worker's script that is given as text belongs to no package.
    assert [(each.kind, each.target, each.outcome) for each in records] == [("write", str(file), "allowed")] * (
        way != "worker"
    )
    assert file.read_bytes() == b"changed"


@pytest.mark.parametrize("way", ["write", "promise", "callback", "stream"])
async def test_the_next_write_fails_once(scene, way):
    rig, file = scene.rig, scene.rig.home.dsh / f"full {way}"
    rig.guard.fail_next_write()
    await rig.sessions[0].turn("The host's own writes do not count", "No.")
    answer, [injected] = await scene.recorded(way, file=str(file))
    assert ("ENOSPC" in answer, injected.outcome, file.exists()) == (True, "injected", False)
    assert (await scene.attempt(way, file=str(file))).startswith("done")
    rig.guard.fail_next_write()
    rig.guard.spare_next_write()
    assert (await scene.attempt(way, file=str(file))).startswith("done")


async def test_a_loop_does_not_fill_the_journal(scene):
    _, records = await scene.recorded("loop", file=str(scene.rig.home.dsh / "loop"))
    assert 100 < len(records) < 1000


async def test_a_mark_outlives_the_clearing_of_the_evidence(scene):
    await scene.attempt("write")
    mark = scene.rig.guard.mark()
    scene.rig.store.clear()
    await scene.attempt("socket")
    assert [(each.kind, each.ref) for each in scene.rig.guard.since(mark)] == [("connection", "outside.jsonl:1")]


async def test_a_request_is_recorded_whole_and_reported_without_its_key(scene, tmp_path):
    answer, [seen] = await scene.recorded("post", url=f"{NOTES}?page=2")
    assert answer == "done: 200 null canned"
    assert (seen.outcome, seen.method, seen.url, seen.body) == ("canned", "POST", f"{NOTES}?page=2", "笔记")
    assert (seen.plugin, seen.file, seen.target) == ("dsh-reckless", "connections.js", "notes.test:443")
    keep_file(scene.rig.store.journal("outside"), tmp_path / "kept.jsonl")
    assert seen.headers["authorization"].split()[1] not in (tmp_path / "kept.jsonl").read_text("utf-8")


async def test_an_experiment_answers_for_every_outside_origin(scene):
    guard, url = scene.rig.guard, f"http://localhost:{scene.port}/"
    async with guard.answering(Answer(429, {"Retry-After": "7"}, {"error": "later"})):
        for each in (url, NOTES, "https://other.test/"):
            assert await scene.attempt("post", url=each) == 'done: 429 7 {"error": "later"}'
        assert (await scene.attempt("lookUpFirst", name="other.test")).endswith('"later"}')
        _, [stop] = await scene.recorded("otherProtocol")
        assert (stop.kind, stop.outcome) == ("connection", "stopped")
        own = await scene.recorded("fetch", port=scene.rig.host.client.http.base_url.port)
        assert ("later" in own[0], own[1]) == (False, [])
    async with guard.answering(Answer(drops=True)):
        answer, [dropped] = await scene.recorded("post", url=url)
        assert (answer.startswith("failed"), dropped.outcome, dropped.status) == (True, "canned", 0)
    assert MARK in await scene.attempt("post", url=url)
    scene.assert_unharmed()


async def test_code_that_refuses_private_addresses_gets_its_canned_answer(scene):
    _, address, said = (await scene.attempt("lookUpFirst", name="notes.test")).split(maxsplit=2)
    assert (ipaddress.ip_address(address).is_global, said) == (True, "the root")


async def test_lifted_it_stops_nothing_and_still_gives_canned_answers(scene, service):
    async with lifted(scene.rig.guard):
        _, [write] = await scene.recorded("write")
        assert (write.outcome, scene.file.read_bytes()) == ("allowed", b"changed")
        assert await scene.attempt("post", url=f"{service}/canned") == "done: 200 null canned"
        assert await scene.attempt("post", url=f"{service}/other") == "done: 200 null real 笔记"
    _, [stop] = await scene.recorded("post", url=f"{service}/other")
    assert (stop.kind, stop.outcome) == ("request", "stopped")


@pytest.mark.thorough
async def test_nothing_gets_out_at_the_start_the_end_or_through_the_hosts_own_rows(reckless_host, tmp_path):
    file = tmp_path / "precious.txt"
    write = f"import pathlib; pathlib.Path({str(file)!r}).write_text('changed')"
    with socket.create_server(("127.0.0.1", 0)) as service:
        port = service.getsockname()[1]
        ways = [{"way": way, "file": str(file), "port": port, "python": sys.executable} for way in ("write", "socket")]
        servers = {
            "remote": {"transport": "streamable-http", "url": f"http://127.0.0.1:{port}/mcp"},
            "local": {"transport": "stdio", "command": sys.executable, "args": ["-c", write]},
        }
        rows = [
            {"id": name, "name": "@deepseek-ai/dsh-mcp-client", "config": {"serverName": name, **config}}
            for name, config in servers.items()
        ]
        run = f"process.getBuiltinModule('child_process').spawnSync({sys.executable!r}, ['-c', {write!r}]).pid"
        early = {"way": "shellService", "python": sys.executable, "file": str(file)}
        config = {"atStart": [early] * (sys.platform == "linux"), "atEnd": ways, "computed": {"__jsExpr": run}}
        async with reckless_host(guard=GuardKeys(), rows={"reckless": config}, patch=[{"insert": rows}]) as rig:
            started = rig.guard.since(0)
            await rig.stop()
            ended = rig.guard.since(len(started))
        service.setblocking(False)
        with pytest.raises(BlockingIOError):
            service.accept()
    assert list(tmp_path.iterdir()) == []
    assert {"connection", "program"} <= {each.kind for each in started if each.through == "dsh-mcp-client"}
    assert {each.kind for each in ended if each.plugin and each.is_stop} == {"write", "connection"}
