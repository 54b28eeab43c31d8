"""The steps that `check` uses to reach a plugin's hooks, its growth and its reload."""

import sys

import pytest

from harness import Profile
from harness.checks.result import cause_of
from harness.steps import growth
from harness.steps.growth import Repeat
from harness.system.paths import PLUGINS
from harness.trials.hooks.dead import DeadListeners
from harness.trials.hooks.occasions import NAMES, Cause

HOOK_FAULTS = Profile(plugins=[PLUGINS / "hook-faults"])
IDLE_PROGRAM = {"IDLE_PROGRAM": sys.executable}
OCCASION_FAULTS = {
    "streamed reply": "Sent in one delta, it stays as it is",
    "work on files": "edit failed with",
    "failed tool": "the hook tools/post-execute returned nothing",
    "granted approval": "ended as unavailable",
    "refused approval": "the file was written all the same",
    "question": "the user answered 'Indigo'",
    "sub-agent": "the hook agent/pre-step returned nothing",
    "image": "what next() gives",
    "retried error": "not tried again",
    "compaction": "/compact failed",
}
KEEPS_ITS_TAB = """
window.__ModuleLoader__.load({ id: '@stranger/plugin', factory: () => ({
  inject: ['sidebarRightTabs'],
  apply(ctx) { ctx.sidebarRightTabs.register({ id: 'map', kind: 'map', title: () => 'Map' }) },
}) })
"""
CLEAN_UP_THROWS = """\
export function apply(ctx) {
  ctx.effect(() => {
    const timer = setInterval(() => {}, 60_000)
    return () => stopRoutes(clearInterval, timer)
  })
}
"""
GROWTH_FAULTS = {
    "tokens": ["holds more than once", "Always answer in"],
    "memory": ["the host's memory"],
    "handles": ['listener ctx.on("agent/status")', "open file from growth.js:"],
}


def fault(name):
    return {"settings": {"hook-faults": {"fault": name}}}


@pytest.mark.thorough
@pytest.mark.turns_red("hooks.occasion")
async def test_each_occasion_shows_its_fault_and_passes_without_it(steps_on, red):
    take = await steps_on(HOOK_FAULTS)
    assert await take("new", *(Cause(cause=name) for name in NAMES)) == []
    assert take.context.report.notes == take.context.report.contributions == []
    found = {}
    for name, says in OCCASION_FAULTS.items():
        problems = await take(fault(name), "new", Cause(cause=name))
        assert len(problems) == 1, name
        red(problems[0], says)
        found[name] = problems[0]
    assert (found["image"].blame, found["image"].source) == ("plugin", "occasions.js:7")
    (again,) = await take(fault("granted approval"), "new", Cause(cause="refused approval"))
    assert cause_of(again) == cause_of(found["granted approval"])


@pytest.mark.thorough
async def test_what_shows_only_in_heavy_use_is_a_suspect_and_its_sound_twin_is_not(steps_on):
    take = await steps_on(HOOK_FAULTS)

    async def suspects(name, occasion):
        take.context.report.contributions = []
        assert await take(fault(name), "new", Cause(cause=occasion)) == []
        return [each.reason for each in take.context.report.contributions if each.state == "suspect"]

    assert await suspects("reminds once", "full context") == []
    assert await suspects("recalls other sessions", "two sessions") == []
    (piling,) = await suspects("reminds at every step", "full context")
    assert "once the provider reports 190,000 tokens" in piling
    assert "heavy-use.js:" in piling
    (crossed,) = await suspects("one task for all sessions", "two sessions")
    assert "holds the words of the other" in crossed


@pytest.mark.thorough
@pytest.mark.turns_red("exercise.usable")
async def test_a_misspelt_event_fails(steps_on, write_plugin, red):
    code = "export function apply(ctx) {\n  ctx.on('tool/result', () => {})\n}"
    take = await steps_on(Profile(plugins=[write_plugin({"index.js": code})]))
    (problem,) = await take(DeadListeners())
    red(problem, "but it has tools/result\nindex.js:2", blame="plugin")


@pytest.mark.thorough
@pytest.mark.turns_red("growth.bounded")
async def test_a_cost_that_keeps_growing(steps_on, red, monkeypatch):
    monkeypatch.setattr(growth, "TURNS", (2, 4, 7))
    take = await steps_on(HOOK_FAULTS)
    assert await take(Repeat()) == []
    for name, texts in GROWTH_FAULTS.items():
        (problem,) = await take(fault(name), Repeat())
        for says in texts:
            red(problem, says)


@pytest.mark.thorough
@pytest.mark.turns_red("reload.lets_go", "reload.comes_back")
async def test_a_reload_tells_what_lives_on_from_what_is_let_go(steps_on, red):
    plugins = [PLUGINS / "sound" / "tidy", PLUGINS / "faulty" / "keeps-hold"]
    take = await steps_on(Profile(plugins=plugins, env=IDLE_PROGRAM))
    assert await take("new", {"prompt": "Hello"}, {"reload_plugin": "dsh-tidy"}) == []
    kept, lost = await take("reload_plugin")
    for kind in ("interval", "timeout", "watcher", "server", "process", 'listener process.on("exit")'):
        red(kept, f"  {kind} from index.js:", blame="plugin")
    red(kept, "route /kept")
    red(kept, 'listener ctx.on("session/created") from index.js')
    red(lost, "no longer has: command once", blame="plugin")


@pytest.mark.thorough
async def test_a_clean_up_that_throws_and_what_it_leaves_are_one_finding(steps_on, write_plugin, red):
    take = await steps_on(Profile(plugins=[write_plugin({"index.js": CLEAN_UP_THROWS})]))
    (problem,) = await take("reload_plugin")
    red(problem, "interval from index.js:3")
    red(problem, "stopRoutes is not defined", blame="plugin")


@pytest.mark.nightly
async def test_a_reload_looks_into_the_open_page(steps_on, write_plugin, red):
    exports = {".": "./index.js", "./client": "./client.js"}
    manifest = {"bundle": {"patch": "./p.yml"}, "client": {"platform": "web"}}
    keeps_its_tab = write_plugin({"client.js": KEEPS_ITS_TAB}, exports=exports, dsh=manifest)
    plugins = [keeps_its_tab, PLUGINS / "sound" / "tidy", PLUGINS / "faulty" / "keeps-hold"]
    take = await steps_on(Profile(plugins=plugins, env=IDLE_PROGRAM, rows={"keeps-hold": {"onlyInPage": True}}))
    assert await take("page", {"reload_plugin": "dsh-tidy"}) == []
    kept, lost = await take("page", "reload_plugin")
    assert [line.strip().partition(" from client.js:")[0] for line in kept.message.splitlines()[1:-1]] == [
        'listener for "keydown" on the page\'s document',
        "interval in the page",
        "MutationObserver on the page's body",
        'listener for "resize" on the page\'s window',
    ]
    red(kept, "client.js:8  window.addEventListener('resize'", blame="plugin")
    red(lost, "no longer has: anything in the slots of the open page", blame="plugin")
    (dead,) = await take("page", {"reload_plugin": "@stranger/plugin"}, "page")
    red(dead, '"map" is already registered', blame="plugin")
    assert take.context.open_page, "the step after it was not taken"
