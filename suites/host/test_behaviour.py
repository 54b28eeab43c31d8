"""What plugin authors rely on, as the host does it today. A failure here is a new release's drift."""

import os
import re

import pytest
import yaml

from harness import call, checks, echo
from harness.checks.host import behaves
from harness.drivers.host.probe import PROBED, experiment
from harness.system.waiting import until

pytestmark = pytest.mark.e2e


@pytest.fixture
async def host(dsh_start):
    host = await dsh_start(PROBED, shared=True)
    yield host
    host.altered = False  # Each test edits only what it has added, so the next one can have this host.


@pytest.fixture
def nonce():
    return f"probe-{os.urandom(4).hex()}"


@pytest.fixture
async def row(host, nonce):
    """The id of a new row, added to the running host."""
    entry = {"id": nonce, "name": "dsh-host-probe/row", "config": {"colour": "red", "size": 1}}
    happened = await reload(host, [*patch_of(host), {"insert": [entry]}], events=1)
    expected = [{"row": nonce, "event": "apply", "config": entry["config"]}]
    host.expect(behaves("a row added to the patch starts with no restart", happened, expected))
    return nonce


def patch_of(host):
    return yaml.safe_load(host.home.patch.read_bytes()) or []


async def reload(host, patch, events):
    """Write the patch, wait for that many events in the probe's rows, and give them."""
    before = len(await experiment(host, "rowEvents"))
    host.edit_patch(patch)

    async def enough():
        return len(await experiment(host, "rowEvents")) >= before + events

    await until(enough, host.timeouts.turn)
    return (await experiment(host, "rowEvents"))[before:]


async def test_a_tool_belongs_to_the_context_that_registered_it(host):
    expected = {"before": ["probe_borrowed", "probe_own"], "after": ["probe_own"]}
    claim = "a tool goes with the plugin whose context registered it, whoever made the call"
    host.expect(behaves(claim, await experiment(host, "toolOwners"), expected))


async def test_a_route_has_no_registrant(host):
    await experiment(host, "leaveRoutes")
    statuses = [(await host.request("GET", f"/host-probe/{name}")).status_code for name in ("in-effect", "bare")]
    host.expect(behaves("a route outlives its plugin unless it is registered in ctx.effect", statuses, [404, 200]))


@pytest.mark.parametrize("kind", ["tool", "route", "service", "prompt section"])
async def test_equal_names_collide_and_others_add_up(host, kind):
    refusal = await experiment(host, "registerTwice", kind=kind)
    host.expect(behaves(f"a second {kind} with another name is accepted", refusal["other"], ""))
    host.expect(behaves(f"a second {kind} with the same name is refused", "probe_name" in refusal["same"], True))


async def test_listeners_add_up(host):
    heard = await experiment(host, "listenTwice")
    host.expect(behaves("every listener runs, in the order of registration", heard, ["first", "second"]))


async def test_activation_follows_services_not_row_order(host):
    order = [each["row"] for each in await experiment(host, "rowEvents") if each["row"] in ("consumer", "provider")]
    host.expect(behaves("a row waits for a service that a later row provides", order, ["provider", "consumer"]))


async def test_two_scopes_may_hold_one_tool_name(host):
    sessions = {answer: await host.session("minimal") for answer in ("left", "right")}
    for answer, session in sessions.items():
        await experiment(host, "registerInSession", session=session.id, answer=answer)
    heard = [(await session.turn("Who are you?", call("whoami"), echo)).text for session in sessions.values()]
    host.expect(behaves("each session calls the tool of its own scope", heard, ["left", "right"]))


async def test_model_tools_live_in_the_presets_scope(host):
    turn = await (await host.session("standard")).turn("hello")
    found = {"offered": "read" in turn.tools, "global": "read" in await experiment(host, "globalTools")}
    claim = "the model is offered `read`, which a global plugin does not see in the registry"
    host.expect(behaves(claim, found, {"offered": True, "global": False}))


async def test_reload_disables_one_row_alone(host, row):
    happened = await reload(host, [*patch_of(host), {"id": row, "disabled": True}], events=1)
    host.expect(behaves("disabling a row disposes of it alone", happened, [{"row": row, "event": "dispose"}]))


async def test_reload_replaces_a_rows_whole_config(host, row):
    happened = await reload(host, [*patch_of(host), {"id": row, "config": {"colour": "blue"}}], events=2)
    expected = [
        {"row": row, "event": "dispose"},
        {"row": row, "event": "apply", "config": {"colour": "blue"}},
    ]
    host.expect(behaves("a row with a new config starts again, without the keys of its old one", happened, expected))


async def test_a_broken_patch_leaves_the_host_alive(host, row):
    good = patch_of(host)
    happened = await reload(host, "- id: [unclosed\n", events=1)
    host.expect(behaves("a broken patch changes no row", happened, [{"row": "hmr", "event": "reload failed"}]))
    host.expect(checks.turn.completed(await (await host.session("minimal")).turn("Still there?")))
    happened = await reload(host, [*good, {"id": row, "disabled": True}], events=1)
    host.expect(behaves("the next good patch applies", happened, [{"row": row, "event": "dispose"}]))


async def test_choosing_a_sessions_model_also_sets_the_default(host):
    async def model_of(session):
        return (await session.turn("Which model are you?")).requests[0].model

    async def default():
        return (await host.rpc("session/modelCatalog"))["default"]

    async def default_is_chosen():
        return (await default())["model"] == chosen

    chooser, older = await host.session("minimal"), await host.session("minimal")
    first, provider = await model_of(older), (await default())["provider"]
    (group,) = [each for each in (await host.rpc("session/modelCatalog"))["groups"] if each["id"] == provider]
    chosen = next(model["id"] for model in group["models"] if model["id"] != first)
    await host.rpc("session/selectModel", {"request": {"sessionId": chooser.id, "provider": provider, "model": chosen}})
    await until(default_is_chosen, host.timeouts.turn)
    found = [await model_of(session) for session in (chooser, await host.session("minimal"), older)]
    claim = "the choice holds for that session and for new ones, but not for one that has had a turn"
    host.expect(behaves(claim, found, [chosen, chosen, first]))


async def test_a_slot_entry_names_its_plugin_as_registrant(host):
    page = await host.page()
    sighting = await page.sighting(selector="[data-registrant=probe-client]")
    host.expect(behaves("the registrant is the client plugin's `name`, not its package's", sighting.visible, True))


async def test_a_changed_client_bundle_needs_no_refresh(host, nonce):
    page = await host.page()
    host.expect(checks.page.shows(await page.sighting("edition-")))
    await page.raw.evaluate("window.sameDocument = true")
    bundle = host.home.profile / "node_modules" / "dsh-host-probe" / "client.js"
    bundle.write_bytes(re.sub(rb"edition-[\w-]+", f"edition-{nonce}".encode(), bundle.read_bytes()))
    found = [(await page.sighting(nonce)).visible, await page.raw.evaluate("window.sameDocument")]
    host.expect(behaves("the open page swaps in a changed client bundle", found, [True, True]))


async def test_a_change_to_the_pages_html_needs_a_refresh(host, nonce):
    page = await host.page()
    await experiment(host, "markPage", mark=nonce)
    mark = page.raw.locator(f"meta[name={nonce}]")
    before = await mark.count()
    await page.reload()
    host.expect(behaves("HTML that a plugin adds shows only after a refresh", [before, await mark.count()], [0, 1]))


async def test_a_message_added_while_idle_survives_a_kill_once(host):
    session = await host.session("minimal")
    await session.turn("before the kill")
    for how in ("append", "inject"):
        await experiment(host, "addMessage", session=session.id, how=how, text=f"added by {how}")
    await host.kill()
    await host.start()
    for prompt in ("after the kill", "and once more"):
        request = (await session.turn(prompt)).requests[0]
        shown = "\n".join(message.text for message in request.messages)
        counts = {how: shown.count(f"added by {how}") for how in ("append", "inject")}
        host.expect(behaves("the model sees each added message once", counts, {"append": 1, "inject": 1}))
    await session.flush()
    host.expect(checks.log.valid(session.log_path))
