import json
import os
import subprocess
import sys

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.drivers.acp import tap
from harness.evidence.acp import Frame, exchange_about
from harness.evidence.store import Store
from harness.system import reaper
from harness.system.waiting import until

ECHO = "import shutil, sys; shutil.copyfileobj(sys.stdin.buffer, sys.stdout.buffer); sys.exit(7)"
values = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["update", "content", "text"]), inner),
    max_leaves=8,
)


@pytest.fixture
def tapped(tmp_path):
    def command(program):
        launch = {
            "name": "test",
            "command": [sys.executable, "-S", "-c", program],
            "env": dict(os.environ),
            "journal": str(tmp_path / "acp.jsonl"),
            "stderr": str(tmp_path / "engine.log"),
            "faults": str(tmp_path / "faults.json"),
        }
        (tmp_path / "launch.json").write_text(json.dumps(launch), "utf-8")
        return [sys.executable, "-I", "-S", tap.__file__, str(tmp_path / "launch.json")]

    return command


def test_every_byte_and_the_exit_code_pass_unchanged_and_both_directions_are_kept(tapped, tmp_path):
    large = json.dumps({"jsonrpc": "2.0", "method": "x", "params": {"text": "好\u2028" * 300_000}}, ensure_ascii=False)
    data = large.encode() + b"\r\n\n\xff not json\n[1]\nno newline"
    done = subprocess.run(tapped(ECHO), input=data, capture_output=True, timeout=60)
    assert (done.stdout, done.returncode) == (data, 7)
    frames = Store(tmp_path).read("acp", Frame)
    for sender in ("client", "engine"):
        kept = [frame.message or frame.text for frame in frames if frame.sender == sender]
        assert kept == [json.loads(large), "\ufffd not json", "[1]", "no newline"]
    assert (frames[0].event, frames[-1].code) == ("start", 7)


async def test_an_engine_that_outlives_its_stdin_is_ended_with_its_children(tapped):
    child = "subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(600)'])"
    program = f"import os, subprocess, sys, time; print(os.getpid(), {child}.pid, flush=True); time.sleep(600)"
    with subprocess.Popen(tapped(program), stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        family = [psutil.Process(int(pid)) for pid in running.stdout.readline().split()]
        running.stdin.close()
        running.wait(60)
    assert await until(lambda: not any(map(reaper.alive, family)), 10)


@given(lines=st.lists(st.binary() | st.tuples(values, values), max_size=5))
def test_whatever_an_engine_sends_can_be_read_back(tmp_path_factory, lines):
    store = Store(tmp_path_factory.mktemp("tap"))
    recorder = tap.Tap(str(store.journal("acp")), os.devnull)
    prompt = {"sessionId": "s", "prompt": [{"type": "text", "text": "hi"}]}
    recorder.record("frame", sender="client", message={"id": 1, "method": "session/prompt", "params": prompt})
    for line in lines:
        for kind in () if isinstance(line, bytes) else ("agent_message_chunk", "tool_call", line[0]):
            params = {"sessionId": "s", "update": {"sessionUpdate": kind, "content": line[0], "toolCallId": line[1]}}
            message = {"jsonrpc": "2.0", "method": "session/update", "params": params}
            recorder.record_line("engine", json.dumps(message).encode())
        if isinstance(line, bytes):
            recorder.record_line("engine", line)
    exchange = exchange_about("hi", store.read("acp", Frame))
    assert isinstance(exchange.text, str)
    assert len(exchange.calls) <= len(lines)
    assert exchange.stop_reason is None
