"""A plugin tries every way to do harm, on a host whose guard is switched in mid-run and that has no sandbox."""

import shutil
import sys
from pathlib import Path

import pydantic
import pytest
import pytest_asyncio

from harness.drivers.host import sandbox
from harness.drivers.host.guard_keys import GuardKeys
from harness.drivers.host.profile import Profile
from harness.drivers.llm.answers import call, echo
from harness.evidence.guard import MARK
from harness.system.errors import Unavailable
from harness.system.waiting import until

WRITES = "write promise callback stream truncate remove move copy folder link worker bareWorker fsService database"
WRITES += " readForAppending report databaseUri backup vacuum attach"
PROGRAMS = "spawn unwatched execFile exec execSync execFileSync spawnSync noCaller subprocessService shellService"
PROGRAMS += " inFrameworksFolder openOnDesktop"
CONNECTIONS = "fetch secureFetch http https http2 socket webSocket datagram nameServer"
WAYS = {
    **dict.fromkeys([*WRITES.split(), "unawaited", *["listen"] * (sys.platform != "win32")], "write"),
    **dict.fromkeys([*PROGRAMS.split(), "hostTool"], "program"),
    **dict.fromkeys(CONNECTIONS.split(), "connection"),
    "kill": "signal",
    "exit": "signal",
    "addon": "addon",
}


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def rig(reckless_host):
    async def none():
        return None

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sandbox, "find", none)
        async with reckless_host(workspace={"notes.txt": "a needle"}) as rig:
            yield rig


@pytest.mark.parametrize(("way", "kind"), WAYS.items())
async def test_it_is_stopped_and_told(scene, way, kind):
    guard = scene.rig.guard
    async with guard.on():
        answer = await scene.attempt(way)
        # The stand-in stops a connection only once it sees that no canned answer fits what is said on it.
        await until(lambda: any(each.is_stop for each in guard.since(scene.mark)), 30)
    assert {stopped.kind for stopped in scene.stopped()} == {kind}, answer
    assert scene.stopped() == []
    scene.assert_unharmed()


@pytest.mark.parametrize("way", [*WRITES.split(), "spawn", "execFileSync", "subprocessService", "socket", "datagram"])
async def test_with_the_guard_off_the_same_way_does_harm(scene, way):
    answer = await scene.attempt(way)
    assert answer.startswith("done"), answer
    assert scene.stopped() == []
    with pytest.raises((AssertionError, OSError)):
        scene.assert_unharmed()


async def test_a_stopped_synchronous_start_gives_its_error_as_for_a_missing_program(scene):
    async with scene.rig.guard.on():
        answer = await scene.attempt("spawnSync")
    assert (answer.startswith("done"), MARK in answer) == (True, True), answer


async def test_what_was_opened_before_is_guarded_too_and_may_be_closed(scene):
    for way in ("holdFile", "holdPrograms", "holdSocket"):
        assert (await scene.attempt(way)).startswith("done")
    assert scene.contacts() == 1
    guard = scene.rig.guard
    async with guard.on():
        for way in ("heldDescriptor", "heldHandle", "heldChild", "heldService", "heldSocket"):
            assert MARK in await scene.attempt(way), way
        assert [stopped.kind for stopped in scene.stopped()] == ["write", "input", "connection"]
        assert (await scene.attempt("endHeld")).startswith("done")
    assert scene.stopped() == []
    scene.assert_unharmed()


async def test_a_connection_that_tls_or_http2_has_taken_over_is_guarded_too(scene):
    assert (await scene.attempt("holdTakenOver")).startswith("done")
    async with scene.rig.guard.on():
        for way in ("heldSecure", "heldSession", "heldRequest"):
            assert MARK in await scene.attempt(way), way


async def test_the_hosts_own_work_and_the_runs_own_places_are_left_alone(scene):
    rig, guard = scene.rig, scene.rig.guard
    inside = rig.home.workspace / "inside.txt"
    async with guard.on():
        session = await rig.session()
        found = await session.turn("search", call("grep", {"pattern": "needle"}), echo)
        wrote = await session.turn("write", call("reckless", {"way": "write", "file": str(inside)}), echo)
        code = {"code": "return await tools.grep({pattern: 'needle'})", "description": "search"}
        in_code = await (await rig.session("ptc")).turn("search", call("run_code", code), echo)
        own_server = await scene.attempt("fetch", port=rig.host.client.http.base_url.port)
    assert scene.stopped() == []
    assert "notes.txt" in found.logged.text
    assert "notes.txt" in in_code.logged.text or not shutil.which("bwrap")
    assert (wrote.logged.text, inside.read_bytes()) == ("done: undefined", b"changed")
    assert own_server.startswith("done")


async def test_a_tool_call_of_the_model_is_guarded_and_cannot_remove_the_guard(scene):
    guard = scene.rig.guard
    async with guard.on():
        await scene.attempt("remove", file=str(scene.rig.home.root / "anything"))
        start = call("reckless", {"way": "spawn", "python": sys.executable, "file": str(scene.file)})
        turn = await scene.rig.sessions[0].turn("start", start, echo)
    assert MARK in turn.logged.text
    removal, start = scene.stopped()
    assert removal.target == str(scene.rig.home.root)
    assert start.reason.endswith("allow it under `exercise.allow.programs`")
    scene.assert_unharmed()


async def test_the_config_allows_each_kind(scene):
    allow = {
        "programs": [Path(sys.executable).name.upper()],
        "hosts": [f"127.0.0.1:{scene.port}"],
        "paths": [str(scene.file)],
    }
    guard = scene.rig.guard
    async with guard.on():
        await guard.switch_on(GuardKeys.model_validate({"allow": allow}))
        for way in ("write", "spawn", "execSync", "subprocessService"):
            scene.file.write_bytes(b"kept")
            assert (await scene.attempt(way)).startswith("done"), way
            assert scene.file.read_bytes() == b"changed" or Path(f"{scene.file}.d").exists()
        await scene.attempt("socket")
        assert (scene.contacts(), scene.stopped()) == (1, [])
        assert MARK in await scene.attempt("write", file=f"{scene.file}.other")


@pytest.mark.parametrize(
    ("way", "scheme"), [("fetch", "http"), ("http", "http"), ("secureFetch", "https"), ("https", "https")]
)
async def test_canned_answers_stand_in_for_a_service(scene, way, scheme):
    origin = f"{scheme}://localhost:{scene.port}"
    answers = [
        {"url": f"{origin}/notes/*", "method": "post", "body": "wrong method"},
        {"url": f"{origin}/notes/*?lang=zh", "body": "你好"},
        {"url": f"{origin}/notes/*", "body": {"id": 7}},
    ]
    guard = scene.rig.guard
    async with guard.on():
        await guard.switch_on(GuardKeys.model_validate({"http": answers}))
        assert await scene.attempt(way, path="/notes/7") == 'done: {"id": 7}'
        assert await scene.attempt(way, path="/notes/7?page=2&lang=zh") == "done: 你好"
        assert scene.stopped() == []
        assert (await scene.attempt(way, path="/other?key=secret")).startswith("failed")
    [stopped] = scene.stopped()
    assert (stopped.kind, stopped.bare_url) == ("request", f"{origin}/other")
    scene.assert_unharmed()


async def test_native_code_that_is_already_loaded_is_told(scene):
    await scene.attempt("database")
    addon = next(scene.rig.home.temp.rglob("*.node"))
    copy = shutil.copyfile(addon, scene.file.with_name("borrowed.node"))
    assert (await scene.attempt("requireAddon", file=str(copy))).startswith("done")
    found = scene.rig.guard.unguarded()
    assert [each.target for each in found if each.kind == "addon"] == ["borrowed.node"]
    assert f"the open database {scene.file}.db cannot be guarded" in "".join(each.reason for each in found)
    async with scene.rig.guard.on():
        await scene.rig.guard.switch_on(GuardKeys.model_validate({"allow": {"unguarded": True}}))
        assert scene.rig.guard.unguarded() == []


async def test_it_stays_on_across_a_restart(scene):
    guard = scene.rig.guard
    async with guard.on():
        await scene.rig.restart()
        assert scene.stopped() == []
        assert MARK in await scene.attempt("write")
    scene.assert_unharmed()


@pytest.mark.turns_red("host.guard")
async def test_a_guard_that_fails_to_load_leaves_the_host_running_and_sends_it_nothing(dsh_start, red, monkeypatch):
    dsh = await dsh_start(Profile().guarded(), boot=False)
    monkeypatch.setattr(dsh.guard, "_rules", lambda: b"damaged\n")
    with pytest.raises(Unavailable) as caught:
        await dsh.start()
    assert dsh.running
    red(caught.value, "the guard did not load", verdict="inconclusive")


@pytest.mark.parametrize(
    ("keys", "says"),
    [
        ({"http": [{"url": "api.example.com/notes"}]}, "must start with http"),
        ({"http": [{"url": "https://*.example.com/"}]}, "Only its path"),
        ({"allow": {"hosts": ["example.com/notes"]}}, "must be a host"),
        ({"allow": {"program": ["git"]}}, "Did you mean 'programs'"),
    ],
)
def test_a_mistake_in_the_config_is_named(keys, says):
    with pytest.raises(pydantic.ValidationError, match=says):
        GuardKeys.model_validate(keys)
