"""Who may call the control address, and what it says to a bad request. No host starts here."""

from types import SimpleNamespace

import httpx
import pytest

from harness import Profile
from harness.drivers.host.builds import find_build
from harness.drivers.llm import control
from harness.drivers.rig import Rig
from harness.plans.serve.interface import Interface
from harness.steps.context import Context


@pytest.fixture
async def served():
    rig = Rig(await find_build(), Profile(http=[{"url": "https://notes.test/a", "body": "你好"}]))
    await rig.prepare()
    await rig.serve_model()
    async with (
        control.serve(Interface(Context(rig, None)).handlers) as url,
        httpx.AsyncClient(base_url=url, trust_env=False, timeout=60) as http,
    ):
        yield SimpleNamespace(url=url, http=http, model=f"{rig.model.url('host')}/v1/messages")
    await rig.close()
    rig.discard()


async def ask(served, prompt, **options):
    request = {"tools": [{"name": "read"}], "messages": [{"role": "user", "content": prompt}]}
    return await served.http.post(served.model, json=request, **options)


async def test_only_a_program_with_the_whole_address_is_served(served):
    origin, script = served.url.rpartition("/")[0], {"replies": ["Not this."]}
    assert origin.startswith("http://127.0.0.1:")
    for url in (f"{origin}/replies", f"{served.url[:-1]}/replies", f"{origin}/密/replies"):
        assert (await served.http.post(url, json=script)).status_code == 404
    for headers in ({"origin": origin}, {"origin": "null"}, {"sec-fetch-site": "same-origin"}):
        assert (await served.http.post("/replies", json=script, headers=headers)).status_code == 403
        assert (await ask(served, "hi", headers=headers)).status_code == 404
    assert (await served.http.get("/requests")).json() == []
    assert (await served.http.post("/reset")).json() == {"unused": []}


async def test_replies_go_to_their_prompt_until_a_reset(served):
    await served.http.post("/replies", json={"prompt": "天气", "replies": ["Sunny.", "Unused."]})
    assert "Noted." in (await ask(served, "hello")).text
    assert "Sunny." in (await ask(served, "今天天气如何")).text
    requests = (await served.http.get("/requests")).json()
    assert [request["messages"][0]["text"] for request in requests] == ["hello", "今天天气如何"]
    assert (await served.http.post("/reset")).json() == {"unused": [{"prompt": "天气", "replies": 1}]}
    assert (await served.http.get("/requests")).json() == []
    await served.http.post("/replies", json={"replies": [{"error": 429}]})
    assert (await ask(served, "天气")).status_code == 429


async def test_a_pages_request_gets_its_canned_answer_and_is_recorded(served):
    answer = await served.http.post("/canned", json={"url": "https://notes.test/a?b", "method": "put", "body": "x"})
    assert (answer.json()["status"], answer.json()["body"]) == (200, "你好")
    assert (await served.http.post("/canned", json={"url": "https://other.test/a"})).json() is None
    sent = {"method": "PUT", "url": "https://notes.test/a?b", "headers": {}, "body": "x", "status": 200}
    assert (await served.http.get("/sent")).json() == [sent]


async def test_a_bad_request_is_told_what_is_wrong(served):
    for path, body, status, says in [
        ("/replies", '{"replys": []}', 400, "Did you mean 'replies'?"),
        ("/replies", '{"replies": [{"call": "a", "echo": true}]}', 400, "replies.0: 'echo' does not go with 'call'"),
        ("/replies", '["hello"]', 400, "Send a JSON object with the keys prompt, replies."),
        ("/replies", "[" * 100_000, 400, "not JSON"),
        ("/replies", " " * (5 << 20), 413, "limit of 4 MB"),
        ("/canned", '{"url": "notes"}', 400, "must start with http"),
        ("/reply", "", 404, "POST /replies"),
    ]:
        response = await served.http.post(path, content=body)
        assert (response.status_code, says in response.json()["error"]) == (status, True), response.text
