"""`dsh-e2e run presets` against a bare script that boots the host and runs the same four turns."""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

ROUNDS = 7
PRESETS = ("standard", "ptc", "minimal", "cordis")
EVENTS: list[dict[str, Any]] = [
    {"type": "message_start", "message": {"id": "m", "usage": {"input_tokens": 1, "output_tokens": 1}}},
    {"type": "content_block_start", "index": 0, "content_block": {"type": "text", "text": "hi"}},
    {"type": "content_block_stop", "index": 0},
    {"type": "message_delta", "delta": {"stop_reason": "end_turn"}, "usage": {"output_tokens": 1}},
    {"type": "message_stop"},
]


class Model(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["content-length"]))
        self.send_response_only(200)
        self.send_header("content-type", "text/event-stream")
        self.end_headers()
        self.wfile.write("".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in EVENTS).encode())


def bare() -> None:
    """Uses nothing of the harness, and judges nothing: it only waits for each turn's end in the export."""
    import io
    import zipfile

    from deepseek_harness_runtime import bundled_runtime_path  # type: ignore[import-untyped]

    model = ThreadingHTTPServer(("127.0.0.1", 0), Model)
    threading.Thread(target=model.serve_forever, daemon=True).start()
    web = urllib.request.build_opener(urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor())
    with tempfile.TemporaryDirectory() as home:
        env = os.environ | dict.fromkeys(("HOME", "USERPROFILE", "DSH_HOME", "TMPDIR"), home)
        env |= {"DEEPSEEK_BASE_URL": f"http://127.0.0.1:{model.server_port}", "DEEPSEEK_API_KEY": "none"}
        env |= {"DSH_TELEMETRY_MODE": "DISABLED", "PKG_NATIVE_CACHE_PATH": str(Path.cwd())}
        command = [str(bundled_runtime_path()), "web", "--no-open", "--port", "0"]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as host:
            try:
                url = next(line for line in host.stdout or () if b"dsh web: " in line).split()[2].decode()
                origin = re.sub(r"/\?.*", "", url)
                web.open(url).close()

                def rpc(method: str, **request: object) -> Any:
                    payload = {"args": {"request": request}}
                    body = json.dumps({"type": "client-request", "rpcId": "1", "method": method, "payload": payload})
                    ask = urllib.request.Request(f"{origin}/api/{method}", body.encode())
                    ask.add_header("content-type", "application/json")
                    return json.load(web.open(ask))["result"]["value"]

                for preset in PRESETS:
                    session = rpc("session/create", cwd=home, agentPreset=preset)["sessionId"]
                    content = [{"type": "text", "text": "hello"}]
                    rpc("session/prompt", requestId=preset, sessionId=session, mode="queue", content=content)
                    log, deadline = b"", time.monotonic() + 60
                    while b'"kind":"completed"' not in log:
                        if time.monotonic() > deadline:
                            sys.exit(f"the turn in {preset} did not complete")
                        export = zipfile.ZipFile(
                            io.BytesIO(web.open(f"{origin}/api/session.export?sessionId={session}").read())
                        )
                        log = export.read(export.namelist()[0])
            finally:
                host.kill()


def measure(command: list[str], folder: Path) -> tuple[float, float]:
    """Wall seconds, and the peak memory in MB of that process alone."""
    import psutil

    started, peak = time.perf_counter(), 0
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as process:
        watched, done = psutil.Process(process.pid), threading.Event()

        def sample() -> None:
            nonlocal peak
            while not done.wait(0.1) and process.returncode is None:
                try:
                    peak = max(peak, watched.memory_info().rss)
                except psutil.Error:
                    return

        threading.Thread(target=sample).start()
        code = process.wait()
        done.set()
    if code:
        sys.exit(f"{command} exited with {code}")
    return time.perf_counter() - started, peak / 1e6


def main() -> None:
    commands = [[sys.executable, __file__, "bare"], [sys.executable, "-m", "harness", "run", "presets"]]
    with tempfile.TemporaryDirectory() as folder:
        # The first round fills the caches and is not counted.
        rounds = [[measure(command, Path(folder)) for command in commands] for _ in range(ROUNDS + 1)][1:]
    script, harness = (statistics.median(each[side][0] for each in rounds) for side in (0, 1))
    print(f"bare script {script:.2f} s, harness {harness:.2f} s, ratio {harness / script:.2f} (target: at most 1.2)")
    print(f"the harness's own process peaks at {max(each[1][1] for each in rounds):.0f} MB (target 200)")


if __name__ == "__main__":
    bare() if sys.argv[1:] == ["bare"] else main()
