"""However a run ends, it leaves no process, no damaged cache and no temporary home."""

import asyncio
import errno
import functools
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from harness.checks.result import failed
from harness.report.model import read_report
from harness.run.case import Case
from harness.system import cache, process, reaper, scratch
from harness.system.errors import Unavailable
from harness.system.waiting import until

BUSY = """
import asyncio, pathlib
from harness import stall
from harness.checks.result import passed
from harness.plans.bridge.subject import reference

def test_first(dsh_case):
    dsh_case.expect(passed("done before the signal").named("turn.reply"))

async def test_busy(dsh_start):
    dsh = await dsh_start(reference().profile)
    await (await (await dsh.session("acp-e2e")).prompt("hello", stall())).reached_last_step()
    await dsh.page(wait=False)
    pathlib.Path("busy").touch()
    await asyncio.Event().wait()
"""
ESCAPING = """
import subprocess, sys
wait = [sys.executable, "-c", "import signal, threading; signal.signal(15, signal.SIG_IGN); threading.Event().wait()"]
print(subprocess.Popen(wait, start_new_session=True, env={}).pid, flush=True)
orphan = f"import subprocess; print(subprocess.Popen({wait!r}, start_new_session=True).pid, flush=True)"
subprocess.run([sys.executable, "-c", orphan])
print("ready", flush=True)
subprocess.run(wait)
"""
ORPHANING = "import subprocess; print(subprocess.Popen(['sleep', '100'], start_new_session=True, env={}).pid)"
needs_signals = pytest.mark.skipif(sys.platform == "win32", reason="there one process can only be killed")


@pytest.mark.parametrize(
    ("name", "workers"),
    [
        ("SIGKILL", 0),
        pytest.param("SIGTERM", 0, marks=[pytest.mark.turns_red("scenario.finished"), needs_signals]),
        pytest.param("SIGINT", 0, marks=[pytest.mark.thorough, needs_signals]),
        pytest.param("SIGKILL", 1, marks=pytest.mark.thorough),
        pytest.param("SIGTERM", 1, marks=[pytest.mark.thorough, needs_signals]),
    ],
)
async def test_a_signal_leaves_nothing_running(name, workers, tmp_path, red, run_cli):
    (tmp_path / "test_busy.py").write_text(BUSY, encoding="utf-8")
    env = {key: value for key, value in os.environ.items() if not key.startswith("PYTEST_")}
    command = [sys.executable, "-m", "harness", "run", "test_busy.py", "--report-dir=out", "--", f"-n{workers}"]
    # A shell's background job ignores SIGINT, and would hand that down.
    heed_sigint = None if sys.platform == "win32" else functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=tmp_path, env=env, preexec_fn=heed_sigint) as harness:
        try:
            assert await until(lambda: (tmp_path / "busy").exists() or harness.poll() is not None, 240)
            started = psutil.Process(harness.pid).children(recursive=True)
            host = next(each for each in started if "--no-open" in each.cmdline())
            home = host.environ()["DSH_HOME"]
            assert any("tap.py" in " ".join(each.cmdline()) for each in started)
            # A worker is part of the harness: it may take longer, to clear its homes. Playwright's driver ends with it.
            own = psutil.Process(harness.pid).children() if workers else []
            programs = [each for each in started if each not in own and "run-driver" not in each.cmdline()]

            harness.send_signal(getattr(signal, name, signal.SIGTERM))

            assert await until(lambda: not any(map(reaper.alive, programs)), 5), list(filter(reaper.alive, programs))
            harness.wait(60)
            assert await until(lambda: not any(map(reaper.alive, started)), 60), list(filter(reaper.alive, started))
        finally:
            harness.kill()

    if name == "SIGKILL":
        (tmp_path / "test_next.py").write_text("async def test_it(dsh_start): await dsh_start(boot=False)", "utf-8")
        assert run_cli("run", "test_next.py").code == 0
    else:
        first, *_, last = read_report(tmp_path / "out").checks
        assert (harness.returncode, first.message) == (3, "done before the signal")
        red(last, "partial", verdict="inconclusive")
    assert not Path(home).exists()


async def test_stop_finds_children_that_left_the_group_or_lost_their_parent():
    program = await process.Process.start([sys.executable, "-c", ESCAPING], env=os.environ)
    await asyncio.wait_for(program.line_matching("ready"), 60)
    children = [psutil.Process(int(line)) for line in list(program.lines)[:2]]

    await program.stop(linger=0.01)

    assert len(program.survivors) >= 2
    assert not any(map(reaper.alive, children))


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere only the environment carries the mark")
async def test_an_orphan_with_an_environment_of_its_own_is_found():
    bystander = await process.Process.start([sys.executable, "-c", "import signal; signal.pause()"], env={})
    program = await process.Process.start([sys.executable, "-c", ORPHANING], env={})
    await program.exited()
    orphan = psutil.Process(int(program.lines[0]))
    assert orphan in reaper.family([], reaper.RUN_VARIABLE, reaper.RUN_MARK)

    await program.stop(linger=0.01)

    assert (program.survivors, reaper.alive(orphan), bystander.returncode) == (["sleep 100"], False, None)
    await bystander.kill()


async def test_a_program_past_its_deadline_is_ended():
    done = await process.run([sys.executable, "-c", "import threading; threading.Event().wait()"], env={}, timeout=0.1)
    assert done.code is None


@pytest.fixture
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_E2E_CACHE", str(tmp_path / "缓存 folder"))


async def test_two_installs_at_once_fill_the_entry_once(own_cache):
    filled = []

    async def fill(folder):
        filled.append(folder)
        await process.run([sys.executable, "-c", "open('whole', 'w')"], env=os.environ, cwd=folder, timeout=60)

    first, second = await asyncio.gather(cache.ensure("entry", fill), cache.ensure("entry", fill))
    assert (len(filled), first == second, (first / "whole").exists()) == (1, True, True)


@pytest.mark.turns_red("install.cache")
async def test_an_install_that_was_killed_or_ran_out_of_space_leaves_no_entry(own_cache, red):
    killed = (
        "import asyncio, os; from harness.system import cache\nasync def fill(f): (f / 'half').touch(); os._exit(9)\n"
    )
    subprocess.run([sys.executable, "-c", killed + "asyncio.run(cache.ensure('entry', fill))"], check=False)
    assert not (cache.cache_dir() / "entry").exists()

    async def no_space(folder):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(Unavailable) as full:
        await cache.ensure("entry", no_space)
    red(full.value, "free some space", verdict="inconclusive", blame="environment")

    async def fill(folder):
        (folder / "whole").touch()

    assert [path.name for path in (await cache.ensure("entry", fill)).iterdir()] == ["whole"]


async def test_an_install_that_fills_the_disk_without_a_word_leaves_no_entry(own_cache, monkeypatch):
    async def fill(folder):
        (folder / "half").touch()
        monkeypatch.setattr(cache, "LEAST_FREE_MB", 1 << 40)

    with pytest.raises(Unavailable, match="MB free"):
        await cache.ensure("entry", fill)
    assert not list(cache.cache_dir().glob("*/half"))


def test_a_full_disk_is_blamed_on_the_environment_before_a_host_starts_and_after(monkeypatch, red):
    scratch.remove(scratch.new_folder("roomy"))
    monkeypatch.setattr(cache, "LEAST_FREE_MB", 1 << 40)

    with pytest.raises(Unavailable) as full:
        scratch.new_folder("rig")
    entry = Case("a test").record(failed("No usable native binding", "host").named("boot.ready"))

    red(full.value, "MB free", verdict="inconclusive", blame="environment")
    red(entry, "No usable native binding\nRemedy: free some space", verdict="inconclusive", blame="environment")


def test_a_report_folder_that_cannot_be_made_is_a_clear_error(run_cli, tmp_path):
    (tmp_path / "reports").write_text("a file", encoding="utf-8")
    run = run_cli("run", "presets")
    assert (run.code, "name another folder with --report-dir" in run.output) == (2, True)
