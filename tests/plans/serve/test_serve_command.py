"""`dsh-e2e serve` as a user runs it. `.ci/run` runs the example with Playwright."""

import contextlib
import json
import os
import signal
import subprocess
import sys

import httpx
import psutil
import pytest

from harness.system import foreground, paths, reaper

PLUGIN = """
export const inject = ['webServer']
export function apply(ctx) {
  const handler = (request, response) => response.end(request.headers.absent.length)
  ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/throw', handler }))
}
"""
# It leaves a program running, and tells what it was given.
COMMAND = """
import contextlib, json, os, subprocess, sys, urllib.request
wait = [sys.executable, "-c", "import signal, time; signal.signal(signal.SIGTERM, signal.SIG_IGN); time.sleep(600)"]
child = subprocess.Popen(wait, start_new_session=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
[cookie] = json.load(open(os.environ["DSH_E2E_STORAGE_STATE"], encoding="utf-8"))["cookies"]
request = urllib.request.Request(os.environ["DSH_E2E_URL"] + sys.argv[1])
request.add_header("cookie", f"{cookie['name']}={cookie['value']}")
status = 0
with contextlib.suppress(OSError):
    status = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request).status
own = {name: value for name, value in os.environ.items() if name.startswith("DSH_E2E_")}
print(json.dumps(own | {"cookie": cookie["value"], "child": child.pid, "status": status}), flush=True)
sys.exit(child.wait() if sys.argv[2] == "wait" else int(sys.argv[2]))
"""
posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no signals to send")


@pytest.fixture
def serve(write_plugin):
    folder = write_plugin({"index.js": PLUGIN, "dsh-e2e.yaml": "timeouts: {boot: 240}"})
    env = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
    with contextlib.ExitStack() as stack:

        def start(*arguments):
            command = ["--", sys.executable, "-c", COMMAND, *arguments] if arguments else []
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
            words = [sys.executable, "-P", "-m", "harness", "serve", *command]
            process = stack.enter_context(subprocess.Popen(words, cwd=folder, env=env, **pipes))
            stack.callback(process.kill)
            return process

        start.folder = folder
        yield start


def assert_nothing_is_left(given, folder, errors):
    assert not psutil.pid_exists(given["child"]) or not reaper.alive(psutil.Process(given["child"]))
    assert not any(map(os.path.exists, (given["DSH_E2E_STORAGE_STATE"], given["DSH_E2E_HOME"])))
    kept = errors.encode() + b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
    assert b"dsh web: " in kept
    secrets = [given["cookie"], given["DSH_E2E_LOGIN_URL"].rpartition("=")[2], given["DSH_E2E_CONTROL_URL"][-32:]]
    assert [secret for secret in secrets if secret.encode() in kept] == []


@pytest.mark.thorough
@pytest.mark.parametrize(("path", "own_code", "code"), [("/", "7", 7), ("/throw", "0", 1)])
def test_it_exits_with_the_commands_code_unless_the_plugin_threw(serve, path, own_code, code):
    process = serve(path, own_code)
    output, errors = process.communicate(timeout=600)
    given = json.loads(output)
    assert process.returncode == code, errors
    assert (given["status"] == 200, "index.js:4" in errors) == (code == 7, code == 1), errors
    assert_nothing_is_left(given, serve.folder, errors)


@posix
@pytest.mark.thorough
def test_sigterm_ends_the_command_and_all_that_it_started(serve):
    process = serve("/", "wait")
    given = json.loads(process.stdout.readline() or process.stderr.read())
    family = psutil.Process(process.pid).children(recursive=True)
    process.terminate()
    errors = process.communicate(timeout=120)[1]
    assert (process.returncode, "interrupted" in errors) == (3, True), errors
    assert list(filter(reaper.alive, family)) == []
    assert_nothing_is_left(given, serve.folder, errors)


@posix
@pytest.mark.thorough
def test_without_a_command_it_prints_its_address_and_ends_well_at_ctrl_c(serve):
    process = serve()
    title, _, address = process.stdout.readline().strip().partition(" is at ")
    assert title.startswith("@stranger/plugin on dsh "), process.stderr.read()
    assert httpx.get(address, follow_redirects=True, trust_env=False, timeout=60).status_code == 200
    family = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(signal.SIGINT)
    errors = process.communicate(timeout=120)[1]
    assert (process.returncode, "The plugin threw nothing." in errors) == (0, True), errors
    assert list(filter(reaper.alive, family)) == []


@pytest.mark.parametrize(("words", "says"), [([], "No plugin was named"), ([".", "--", "npm test"], "no shell")])
def test_bad_input_starts_no_host(run_cli, write_plugin, tmp_path, words, says):
    run = run_cli("serve", *words, cwd=write_plugin() if words else tmp_path)
    assert (run.code, says in run.output) == (2, True), run.output


def test_on_windows_a_name_means_its_shim_and_not_the_script_for_other_shells(tmp_path, monkeypatch):
    for name in ("npx", "npx.cmd"):
        (tmp_path / name).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PATHEXT", ".exe;.cmd")
    monkeypatch.setattr(foreground, "HAS_SIGNALS", False)
    assert foreground.resolved(["npx", "a b"]) == [str(tmp_path / "npx.cmd"), "a b"]


def test_the_manual_shows_the_test_that_ci_runs():
    root = paths.SUITES.parent
    shown = (root / "docs" / "serve.md").read_text("utf-8").partition("```ts\n")[2].partition("```")[0]
    assert "test(" in shown
    assert shown in (root / "examples" / "playwright" / "tests" / "weather.spec.ts").read_text("utf-8")
