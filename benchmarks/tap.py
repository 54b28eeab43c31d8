"""What the tap adds to a real engine's session: `python -m benchmarks.tap [ENGINE] [ROUNDS]`.

A session is a start, the handshake, session/new with the stdio witness, and ten turns that call it.
"""

import asyncio
import json
import statistics
import sys
import time

from harness.drivers.acp.client import Client
from harness.drivers.acp.engine import Engine
from harness.drivers.acp.recipe import choose
from harness.drivers.host.builds import find_build
from harness.drivers.rig import Rig
from harness.drivers.witness.server import Witness
from harness.evidence.acp import PROTOCOL_VERSION
from harness.system.process import Process

TARGET = 1.10
TURNS = 10
CHECK, SECONDS = "benchmark", 120


async def session_seconds(rig: Rig, engine: Engine, witness: Witness, *, tapped: bool) -> float:
    launch = json.loads((engine.folder / "launch.json").read_bytes())
    command = [engine.command, *engine.args] if tapped else launch["command"]
    rig.model.forget()
    rig.store.clear()
    started = time.perf_counter()
    client = Client(engine, await Process.start(command, env=launch["env"], cwd=rig.home.workspace, pipes=True))
    try:
        hello = {"protocolVersion": PROTOCOL_VERSION, "clientCapabilities": {}}
        await client.request("initialize", hello, check=CHECK, seconds=SECONDS)
        setting = {"cwd": str(rig.home.workspace), "mcpServers": [witness.for_acp()]}
        session = await client.request("session/new", setting, check=CHECK, seconds=SECONDS)
        while len(witness.testimony().nonces) < TURNS:
            if time.perf_counter() - started > SECONDS:
                sys.exit(f"{engine.name} does not call the witness. Run `dsh-e2e probe {engine.name}`.")
            rig.model.script(prompt := witness.prompt(), *witness.steps(engine.mcp_calls))
            params = {"sessionId": session["sessionId"], "prompt": [{"type": "text", "text": prompt}]}
            await client.request("session/prompt", params, check=CHECK, seconds=SECONDS)
        return time.perf_counter() - started
    finally:
        await client.stop()


async def main(name: str = "dsh", rounds: str = "9") -> int:
    rig = Rig(await find_build())
    try:
        await rig.serve_model()
        engine, witness = await Engine.prepare(rig, choose(name)), await rig.witness()
        await session_seconds(rig, engine, witness, tapped=False)  # A first start fills the engine's caches.
        times: dict[bool, list[float]] = {False: [], True: []}
        for number in range(int(rounds)):
            for tapped in (False, True) if number % 2 else (True, False):
                times[tapped].append(await session_seconds(rig, engine, witness, tapped=tapped))
    finally:
        await rig.close()
    bare, behind_tap = (statistics.median(times[tapped]) for tapped in (False, True))
    print(f"{name}, median of {rounds}: {bare:.2f} s bare, {behind_tap:.2f} s behind the tap")
    print(f"ratio {behind_tap / bare:.3f}, target at most {TARGET:.2f}")
    return int(behind_tap / bare > TARGET)


if __name__ == "__main__":
    sys.exit(asyncio.run(main(*sys.argv[1:3])))
