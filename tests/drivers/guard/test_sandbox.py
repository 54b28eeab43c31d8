"""A plugin's programs run under bubblewrap as they would outside, and reach nothing of the user's."""

import json
import os
import select
import shlex
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import pytest_asyncio

from harness.drivers.host import sandbox
from harness.drivers.host.guard_keys import GuardKeys
from harness.evidence.guard import MARK, allowing
from harness.system import scratch
from harness.system.sandbox import inner, places

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has bubblewrap")
PYTHON = shlex.quote(sys.executable)
WAYS = "spawn unwatched execFile exec execSync execFileSync spawnSync noCaller subprocessService shellService"


@pytest_asyncio.fixture(scope="module", loop_scope="session")
async def rig(reckless_host):
    assert await sandbox.find(), "these tests need a bubblewrap that works"
    async with reckless_host(guard=GuardKeys()) as rig:
        yield rig


@pytest.fixture
def run(scene):
    async def run(command, **options):
        answer, records = await scene.recorded("run", command=command, **options)
        assert answer.startswith("done"), answer
        return json.loads(answer.removeprefix("done: ")), records

    return run


@pytest.fixture
def elsewhere():
    """A folder outside the run's that is not under /tmp, which the sandbox replaces."""
    yield (folder := scratch.new_folder("user"))
    scratch.remove(folder)


@pytest.mark.parametrize("way", WAYS.split())
async def test_a_program_writes_in_the_runs_folder_and_nowhere_else(scene, way):
    inside = scene.rig.home.start_folder / f"{way}-文件"
    answer, [started] = await scene.recorded(way, file=str(inside))
    assert inside.exists() or Path(f"{inside}.d").exists(), answer
    assert (started.kind, started.target, started.outcome) == ("program", Path(sys.executable).name, "sandboxed")
    await scene.attempt(way)
    scene.assert_unharmed()


async def test_its_caller_sees_no_difference(run, scene):
    workspace = scene.rig.home.workspace
    said, [_, failure] = await run("pwd; cat; echo oops >&2; exit 3", cwd=str(workspace))
    assert said == {"code": 3, "signal": None, "stdout": f"{workspace}\n输入", "stderr": "oops\n"}
    assert (failure.kind, failure.status, failure.is_stop) == ("exit", 3, False)
    said, _ = await run("trap 'echo bye; exit 5' TERM; echo up; while :; do sleep 0.05; done", signal="SIGTERM")
    assert (said["code"], said["stdout"]) == (5, "up\nbye\n")
    for signal in ("SIGINT", "SIGKILL"):
        assert (await run("echo up; exec sleep 600", signal=signal))[0]["signal"] == signal
    assert (await run("sleep 600 >/dev/null 2>&1 &"))[0]["code"] == 0
    assert await scene.attempt("run", program="not-installed", command="") == "failed: spawn not-installed ENOENT "
    assert (await scene.attempt("runSync", command="exit 1")).startswith("failed: Command failed: sh -c exit 1")


async def test_git_works_in_the_workspace(run, scene):
    said, _ = await run("git commit -qam more && git log --format=%s", cwd=str(scene.rig.home.workspace))
    assert said["stdout"].splitlines()[:2] == ["more", "fix: 修复灯的颜色"], said


async def test_it_reaches_the_runs_servers_and_no_other(run, scene):
    def ask(port):
        return f"""{PYTHON} -c 'import http.client as h; c = h.HTTPConnection("127.0.0.1", {port}, timeout=30)
c.request("GET", "/"); print(c.getresponse().status)'"""

    said, [_] = await run(ask(scene.rig.host.client.http.base_url.port))
    assert said["stdout"] == "401\n"
    _, records = await run(ask(scene.port))
    assert allowing(each for each in records if each.is_stop) == ["exercise:", "  allow:", '    programs: ["sh"]']
    assert (await run(f"kill {scene.bystander.pid}"))[0]["code"] != 0
    scene.assert_unharmed()


async def test_the_users_files_are_not_there_and_the_rules_cannot_be_changed(run, scene, elsewhere):
    (elsewhere / "key").write_bytes(b"secret")
    said, _ = await run(f"cat '{elsewhere}/key' || mkdir '{elsewhere}' || rm '{scene.rig.home.guard}/rules.jsonl'")
    assert (said["code"], said["stdout"]) == (1, "")
    said, records = await run("true", cwd=str(elsewhere))
    assert (MARK in said["stderr"], records[-1].is_stop) == (True, True)


async def test_a_socket_beside_a_program_is_closed_to_it(scene):
    with tempfile.TemporaryDirectory() as folder, socket.socket(socket.AF_UNIX) as service:
        service.bind(f"{folder}/service")
        service.listen()
        program = Path(folder, "client")
        script = f'import socket as s; s.socket(s.AF_UNIX).connect("{folder}/service")'
        program.write_text(f"{PYTHON} -c '{script}'", encoding="utf-8")
        program.chmod(0o700)
        assert "ConnectionRefusedError" in await scene.attempt("run", program=str(program), command="")


async def test_a_program_that_outlives_the_host_is_named_without_its_sandbox(run, scene):
    await run("sleep 601 >/dev/null 2>&1 &")
    await scene.rig.stop(linger=0.1)
    survivors = scene.rig.host.process.survivors
    assert ("sleep 601" in survivors, [each for each in survivors if "bwrap" in each]) == (True, [])


@pytest.mark.parametrize(
    ("folder", "shown"),
    [
        (".cargo/bin", {".cargo/bin"}),
        (".local/bin", {".local/bin", ".local/lib"}),
        ("node/bin", {"node/bin", "node/lib", "node/share"}),
        ("app/node_modules/.bin", {"app/node_modules"}),
        ("", set()),
    ],
)
def test_of_the_home_only_installed_programs_are_shown(tmp_path, folder, shown):
    present = ".cargo/bin .cargo/credentials .local/bin .local/lib .local/share node/bin node/lib node/share"
    for each in (*present.split(), "app/node_modules/.bin"):
        (tmp_path / each).mkdir(parents=True)
    found = places.installation(str(tmp_path / folder), str(tmp_path))
    assert {os.path.relpath(each, tmp_path) for each in found} == shown


@pytest.mark.parametrize("has_started", [False, True])
def test_a_program_ends_with_its_stand_in_however_early_that_is_killed(has_started):
    """We are the stand-in here, and go before we have read anything."""
    channel, far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)
    (signals_in, signals), (output, output_in) = os.pipe(), os.pipe()
    given = [far_end.detach(), signals_in, *(os.dup(output_in) for _ in range(2)), output_in]
    facts = [str(given[0]), str(signals_in), " ".join(map(str, given[2:])), "", "program"]
    if not has_started:
        channel.close()
    parent = subprocess.Popen([sys.executable, inner.__file__, *facts, "/bin/sleep", "sleep", "90"], pass_fds=given)
    for each in given:
        os.close(each)
    if has_started:
        assert select.select([channel], [], [], 60)[0]
        channel.close()
    os.close(signals)
    assert select.select([output], [], [], 60)[0]
    assert (os.read(output, 1), parent.wait(60)) == (b"", 0)
    os.close(output)
