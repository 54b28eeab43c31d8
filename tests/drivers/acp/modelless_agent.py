"""An ACP agent with no model, as one with its owner's account looks to us. Its argument says how it behaves.

honest: calls the session's stdio server.  liar: lists its tools, then reports a call that it never made.
broke: answers each prompt with a request for money.
"""

import json
import os
import subprocess
import sys

MODE = sys.argv[1]
servers = {}


def send(stream, **message):
    stream.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
    stream.flush()


def ask(server, method, params):
    send(server.stdin, id=1, method=method, params=params)
    return json.loads(server.stdout.readline())["result"]


def connect(entry):
    env = os.environ | {pair["name"]: pair["value"] for pair in entry["env"]}
    server = subprocess.Popen(
        [entry["command"], *entry["args"]], env=env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )
    client = {"name": "modelless", "version": "1"}
    ask(server, "initialize", {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client})
    send(server.stdin, method="notifications/initialized")
    return server, ask(server, "tools/list", {})["tools"][0]["name"]


def prompt(session, text):
    def update(kind, **fields):
        params = {"sessionId": session, "update": {"sessionUpdate": kind, **fields}}
        send(sys.stdout.buffer, method="session/update", params=params)

    said = {"type": "text", "text": "Insufficient credits. Top up to go on." if MODE == "broke" else "Hello."}
    for server, tool in servers[session] if "Call the tool" in text and MODE != "broke" else []:
        if MODE == "honest":
            said = ask(server, "tools/call", {"name": tool})["content"][0]
        else:
            said = {"type": "text", "text": f"nonce-{os.urandom(8).hex()}"}
        content = [{"type": "content", "content": said}]
        update("tool_call", toolCallId="1", title="Asking the server", status="completed", content=content)
    update("agent_message_chunk", content=said)
    return {"stopReason": "end_turn"}


for line in sys.stdin.buffer:
    request = json.loads(line)
    params = request.get("params")
    match request.get("method"):
        case "initialize":
            result = {"protocolVersion": 1}
        case "session/new":
            result = {"sessionId": f"s{len(servers)}"}
            servers[result["sessionId"]] = [connect(entry) for entry in params["mcpServers"]]
        case "session/prompt":
            result = prompt(params["sessionId"], params["prompt"][0]["text"])
        case _:
            continue
    send(sys.stdout.buffer, id=request["id"], result=result)
