"""What an engine makes of all that ACP carries. These rows match those that the bridge suite gives a bridge."""

import asyncio

import pytest

from harness import echo, http_error, max_tokens
from harness.checks.carried import engine as checks
from harness.drivers.acp import samples
from harness.drivers.acp.samples import mark
from harness.drivers.host.images import RED_SQUARE, image_part

pytestmark = pytest.mark.e2e

# An engine that takes one turn at a time would wait for the first session for ever.
OVERLAP_SECONDS = 10


def prompt():
    return f"Do as scripted. ({mark()})"


async def test_a_long_reply(dsh_engine):
    if session := await dsh_engine.scripted_session("long-replies"):
        reply = samples.long_reply()
        dsh_engine.record("long-replies", checks.exact_text(await session.turn(prompt(), reply), reply.text))


async def test_thoughts(dsh_engine):
    if session := await dsh_engine.scripted_session("thoughts"):
        reply = samples.thoughtful_reply()
        dsh_engine.record("thoughts", checks.thoughts(await session.turn(prompt(), reply), reply.reasoning))


async def test_a_plan(dsh_engine):
    step = dsh_engine.engine.recipe_call("plan_call", task=(task := mark()))
    if session := await dsh_engine.scripted_session("plans", can_try=bool(step)):
        dsh_engine.record("plans", checks.plan(await session.turn(prompt(), step, "Planned."), task))


async def test_an_image(dsh_engine):
    if dsh_engine.advertises("images") and (session := await dsh_engine.scripted_session("images")):
        image = {"type": "image", "mimeType": "image/png", "data": image_part(RED_SQUARE)["data"]}
        dsh_engine.record("images", checks.image(await session.turn(prompt(), attached=[image])))


async def test_a_link_to_a_file(dsh_engine):
    if session := await dsh_engine.scripted_session("files"):
        file = dsh_engine.rig.home.workspace / f"{mark()}.txt"
        file.write_text(content := mark(), "utf-8")
        turn = await session.turn(
            prompt(), attached=[{"type": "resource_link", "name": file.name, "uri": file.as_uri()}]
        )
        dsh_engine.record("files", checks.file_link(turn, file.name, content))


async def test_a_reply_that_is_cut_off(dsh_engine):
    if session := await dsh_engine.scripted_session("stop-reasons"):
        # Some engines ask their model to go on.
        turn = await session.turn(prompt(), max_tokens("It begins"), *["and ends."] * 3, may_fail=True)
        dsh_engine.record("stop-reasons", checks.cut_off(turn))


async def test_an_error_of_the_model(dsh_engine):
    if session := await dsh_engine.scripted_session("errors"):
        turn = await session.turn(prompt(), *[http_error(400, words := mark())] * 5, may_fail=True)
        dsh_engine.record("errors", checks.error_told(turn, words))


async def test_two_sessions_at_once(dsh_engine):
    if first := await dsh_engine.scripted_session("two-sessions"):
        second, answers, second_done = await dsh_engine.session(), [mark(), mark()], asyncio.Event()
        turns = [
            asyncio.ensure_future(first.turn(prompt(), answers[0], held_until=second_done)),
            asyncio.ensure_future(second.turn(prompt(), answers[1])),
        ]
        await asyncio.wait(turns[1:], timeout=OVERLAP_SECONDS)
        second_done.set()
        dsh_engine.record("two-sessions", checks.kept_apart(await asyncio.gather(*turns), answers))


async def test_the_clients_files(dsh_engine):
    answer = dsh_engine.lend()
    if session := await dsh_engine.scripted_session("fs"):
        (file := dsh_engine.rig.home.workspace / f"{mark()}.txt").write_text("As saved.", "utf-8")
        turn = await session.turn(prompt(), dsh_engine.engine.read_call(file), echo)
        dsh_engine.record("fs", checks.used_client(turn, "fs/read_text_file", answer))


async def test_the_clients_terminal(dsh_engine):
    step = dsh_engine.engine.recipe_call("shell_call", command="echo hello")
    answer = dsh_engine.lend()
    if session := await dsh_engine.scripted_session("terminal", can_try=bool(step)):
        turn = await session.turn(prompt(), step, echo)
        dsh_engine.record("terminal", checks.used_client(turn, "terminal/create", answer))


async def test_a_loaded_session_is_replayed(dsh_engine):
    if dsh_engine.advertises("load", row="replay"):
        session = await dsh_engine.session()
        before = await session.greet()
        await dsh_engine.restart()
        dsh_engine.record("replay", checks.replayed(before, await dsh_engine.reopen(session, "session/load")))
