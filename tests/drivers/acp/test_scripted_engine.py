"""The scripted engine refuses what ACP's schema refuses, so that a bridge's wrong shape does not pass with it."""

import pytest

from harness.drivers.acp.client import Refused

HTTP = {"type": "http", "name": "a", "url": "http://127.0.0.1:1", "headers": []}
STDIO = {"name": "a", "command": "x", "args": [], "env": []}


def without(mapping, key):
    return {name: value for name, value in mapping.items() if name != key}


# The method, what differs from a sound request, and the place that the refusal names.
MALFORMED = [
    ("initialize", {}, "protocolVersion"),
    ("initialize", {"protocolVersion": "1"}, "protocolVersion"),
    ("initialize", {"protocolVersion": 1, "clientCapabilities": {"fs": True}}, "clientCapabilities.fs"),
    ("authenticate", {"methodId": "other"}, "methodId"),
    ("session/new", {"mcpServers": None}, "mcpServers"),
    ("session/new", {"cwd": None}, "cwd"),
    ("session/new", {"cwd": "."}, "cwd"),
    ("session/new", {"mcpServers": [without(STDIO, "command")]}, "mcpServers[0].command"),
    ("session/new", {"mcpServers": [STDIO | {"env": {"A": "b"}}]}, "mcpServers[0].env"),
    ("session/new", {"mcpServers": [STDIO | {"env": [{"name": "A", "value": 1}]}]}, "mcpServers[0].env[0].value"),
    ("session/new", {"mcpServers": [without(HTTP, "type")]}, "mcpServers[0].type"),
    ("session/new", {"mcpServers": [HTTP | {"type": "streamable-http"}]}, "mcpServers[0].type"),
    ("session/load", {"mcpServers": None}, "mcpServers"),
    ("session/prompt", {"prompt": "hello"}, "prompt"),
    ("session/prompt", {"prompt": [{"type": "text"}]}, "prompt[0].text"),
    ("session/prompt", {"prompt": [{"type": "image", "attachment": {}}]}, "prompt[0].data"),
    ("session/prompt", {"prompt": [{"type": "file"}]}, "prompt[0].type"),
    ("session/set_config_option", {}, "configId"),
    ("session/set_config_option", {"configId": "colour", "value": "m"}, "configId"),
]


@pytest.fixture(scope="module")
async def engine(bench_for):
    async with bench_for("scripted") as bench:
        await bench.start()
        yield bench


@pytest.fixture(scope="module")
async def sound(engine):
    return {"sessionId": (await engine.session()).id, "cwd": str(engine.rig.home.workspace), "mcpServers": []}


@pytest.mark.parametrize(("method", "change", "place"), MALFORMED)
async def test_a_malformed_request_is_refused_as_such(engine, sound, method, change, place):
    with pytest.raises(Refused) as refusal:
        await engine.client.request(method, sound | change, check="engine.session", seconds=60)
    assert (refusal.value.code, f"`params.{place}`" in refusal.value.words) == (-32602, True), refusal.value


async def test_an_option_that_the_session_offers_can_be_set(engine, sound):
    choice = {"configId": "model", "value": "m"}
    answer = await engine.request("session/set_config_option", sound | choice, check="engine.session")
    assert [option["currentValue"] for option in answer["configOptions"]] == ["m"]
