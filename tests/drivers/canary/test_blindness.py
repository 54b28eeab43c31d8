"""On a host where an instrument does not work, dsh-e2e says so of itself, and runs what it can."""

import asyncio
from unittest.mock import AsyncMock

import pytest

from harness import Profile
from harness.drivers.canary import sight
from harness.drivers.host import observer
from harness.evidence.instruments import Sight
from harness.system.errors import Halt, Unavailable
from harness.system.paths import PLUGINS
from tests import changed_hosts


async def test_all_instruments_work_on_the_pinned_host(dsh_start):
    dsh = await dsh_start(boot=False)
    host, page = await sight.sight(dsh, "host"), await sight.sight(dsh, "page")
    assert (host.blind, page.blind) == ({}, {})
    assert "execute" in host.members["shell"]
    assert "openSession" in page.members["uiWorkspace"]


async def test_it_runs_once_for_all_who_ask_and_again_for_other_scripts(dsh_start, monkeypatch, tmp_path):
    dsh, runs = await dsh_start(boot=False), []

    async def look(_rig, half):
        runs.append(half)
        await asyncio.sleep(0)
        return Sight({"rows": "missed"})

    monkeypatch.setenv("DSH_E2E_CACHE", str(tmp_path))
    monkeypatch.setattr(sight, "_look", look)
    monkeypatch.setattr(sight, "_written_here", set())
    found = await asyncio.gather(*(sight.blind_among(dsh, ["rows", "errors"]) for _ in range(4)))
    assert (found, runs) == ([{"rows": "missed"}] * 4, ["host"])
    monkeypatch.setattr(sight, "_own_code", lambda _half: "changed")
    await sight.sight(dsh, "host")
    assert runs == ["host", "host"]


@pytest.mark.parametrize(("missed", "stays"), [("rows", False), ("guard", True)])
async def test_the_next_run_has_the_last_word_on_all_but_the_guard(dsh_start, monkeypatch, tmp_path, missed, stays):
    dsh = await dsh_start(boot=False)
    monkeypatch.setenv("DSH_E2E_CACHE", str(tmp_path))
    monkeypatch.setattr(sight, "_look", AsyncMock(side_effect=[Sight({missed: "missed"}), Sight()]))
    found = []
    for _run in range(3):
        monkeypatch.setattr(sight, "_written_here", set())
        found.append(bool(await sight.blind_among(dsh, [missed])))
    assert found == [True, stays, stays]


@pytest.mark.turns_red("host.canary")
async def test_a_canary_that_ran_out_of_time_is_not_cached(dsh_start, monkeypatch, tmp_path, red):
    dsh = await dsh_start(boot=False)

    async def look(_rig, _half):
        raise Halt("boot.ready", "waited 60 s for its ready line", symptom="timeout")

    monkeypatch.setenv("DSH_E2E_CACHE", str(tmp_path))
    monkeypatch.setattr(sight, "_look", look)
    monkeypatch.setattr(sight, "_obstacles", {})
    with pytest.raises(Unavailable) as caught:
        await sight.require(dsh, "guard")
    red(caught.value, "dsh-e2e could not try its instruments", verdict="inconclusive")
    assert not [path for path in (tmp_path / "canaries").iterdir() if path.is_dir()]


@pytest.mark.nightly
async def test_only_the_trial_that_needs_it_is_inconclusive(changed_host, write_plugin, run_cli, red):
    host = await changed_host(changed_hosts.service_record_with("provider"))
    plugin = write_plugin({"index.js": "export function apply(ctx) { ctx.on('session/created', () => {}) }"})
    run = run_cli("check", plugin, "--only", "life", "--only", "calls", "--dsh", host.command[0])
    assert (run.code, {each.name: each.state for each in run.report.trials}) == (
        3,
        {"life": "pass", "calls": "inconclusive"},
    ), run.output
    [problem] = run.problems
    red(problem, "dsh-e2e cannot list and watch all that a plugin offers", blame="environment", verdict="inconclusive")
    assert "canary plugin's rpc" in problem.message


@pytest.mark.nightly
async def test_a_host_that_gets_past_the_guard_starts_no_plugin_under_it(changed_host, dsh_start):
    build = await changed_host(changed_hosts.WRITES_BY_ITSELF)
    dsh = await dsh_start(Profile(plugins=[PLUGINS / "idle"]).guarded(), build=build, boot=False)
    with pytest.raises(Unavailable, match="got past its guard by a write"):
        await dsh.start()
    assert not dsh.started


@pytest.mark.nightly
async def test_a_page_script_that_fails_leaves_the_page_as_it_is(changed_host, dsh_start):
    build = await changed_host(changed_hosts.SLOTS_WITHOUT_ERROR_LISTENERS)
    dsh = await dsh_start(build=build)
    state = await (await dsh.page()).state()
    assert (state.usable, state.errors) == (True, [])
    assert "onEntryError is not a function" in observer.own_failures(dsh)[0]


async def test_an_observer_that_does_not_load_leaves_the_host_running(dsh_start, monkeypatch, tmp_path):
    (broken := tmp_path / "observer.mjs").write_text("import { nothing } from 'node:fs'", encoding="utf-8")
    monkeypatch.setattr("harness.drivers.host.home.OBSERVER", broken)
    dsh = await dsh_start(boot=False)
    dsh.observed = True
    await dsh.start()
    assert (await (await dsh.session()).turn("Hello", "Scripted.")).text == "Scripted."
    assert await observer.inventory(dsh) is None
    assert any("the observer of dsh-e2e did not load" in line for line in dsh.logged_lines())
