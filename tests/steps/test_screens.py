"""The steps that use a plugin's part of the page, on the real host and in a real browser."""

import asyncio
import json
import re
import shutil
from types import SimpleNamespace

import pytest

from harness import Profile
from harness.checks import dead, screen
from harness.drivers import coverage
from harness.drivers.ui import surface
from harness.evidence.screen import JOURNAL, Visit
from harness.run.plan import Stage
from harness.steps.step import Step
from harness.steps.vocabulary import parse
from harness.system.paths import PLUGINS
from harness.trials.screens.steps import Habits, ListParts

FAULTS = PLUGINS / "screen-faults"
SOUND = PLUGINS / "screens"


def stages(*written):
    """Each is a step, or a list of steps that end at their first failure."""
    lists = (each if isinstance(each, list) else [each] for each in written)
    return [Stage("", [step if isinstance(step, Step) else parse(step) for step in steps]) for steps in lists]


@pytest.fixture
def take(dsh_start, play_on):
    async def take(plugin, *written):
        dsh = await dsh_start(Profile(plugins=[plugin]), boot=False)
        dsh.observed = True
        await dsh.start()
        take.store = dsh.store
        return [result for result in await play_on(dsh, stages(*written), plugin=plugin) if not result.ok]

    return take


@pytest.mark.thorough
@pytest.mark.turns_red(
    "page.slots", "page.habits", "page.errors", "page.blank", "page.text", "page.legible", "page.covers", "page.action"
)
async def test_each_fault_of_a_screen_gives_one_finding(take, red):
    looked_at = ("crashes", "object-child", "blank", "junk", "dark-on-dark", "covers")
    used = ("click-throws", "popup-light-on-light", "freezes")
    problems = await take(
        FAULTS,
        *("page", ListParts(), Habits()),
        *({"visit": f"settings/{name}"} for name in looked_at),
        *({"visit": f"settings/{name}", "controls": True} for name in used),
        # The frozen page is opened anew, and its crash is no new finding.
        {"visit": "settings/crashes"},
        {"expect": {"page": {"text": "Main Street"}}},
    )

    slot, enter, crash, child, blank, junk, faint, cover, click, popup, frozen, unseen = problems
    red(slot, "Similar: sidebar.footer.action,", blame="plugin")
    red(enter, "Enter in the composer does not send")
    red(crash, "crashes: () => h('p', null, user.address.street)", blame="plugin")
    red(child, "an object is used as a child\n  client.js:", blame="plugin")
    red(blank, "settings/blank", blame="plugin")
    red(junk, "'Hello, undefined'", blame="plugin")
    red(faint, "'Only for daylight' is unreadable in the dark theme", blame="plugin")
    red(cover, "'Toolbar' covers the host's 'Open configuration file', 'Close'", blame="plugin")
    red(click, "after a click on 'Export'", blame="plugin")
    red(popup, "after a click on 'Details'", blame="plugin")
    red(frozen, "frozen", blame="plugin")
    red(unseen, "(reading 'street')")


@pytest.mark.thorough
async def test_what_lies_deeper_in_the_page_is_found_and_can_be_judged_again(take, red):
    looked_at = ("on-a-gradient", "see-through", "empty-shadow", "missing-frame")
    used = ("shows-its-error", "shadow-throws", "frame-throws", "dead")
    problems = await take(
        FAULTS,
        "page",
        *({"visit": f"settings/{name}"} for name in looked_at),
        *({"visit": f"settings/{name}", "controls": True} for name in used),
    )

    gradient, opacity, empty, missing, caught, shadow, frame = problems
    red(gradient, "unreadable in the dark theme", blame="plugin")
    red(opacity, "Raise its opacity", blame="plugin")
    red(empty, "settings/empty-shadow (en): it is blank", blame="plugin")
    red(missing, "it is blank\nGET /no-such-board.html answered 404", blame="plugin")
    red(caught, "setStatus(user.notes.at(-1))", blame="plugin")
    red(shadow, "after a click on 'Print'", blame="plugin")
    red(frame, "board is not defined", blame="plugin")

    visits = take.store.read(JOURNAL, Visit)
    again = [fault.result.message for visit in visits for fault in screen.faults(visit, str)]
    assert again == [problem.message for problem in problems]
    reasons = {each.name: each.reason for each in dead.remarks(visits, lambda _: False) if each.state == "suspect"}
    assert list(reasons) == ["'Panel'", "'Help'", "shell.overlay/polish", "/no-such-route"]
    assert "does not give it: session, useSessions().current\n" in reasons["shell.overlay/polish"]
    assert "its selector [data-old-column] never matched" in reasons["'Panel'"]
    assert "user.help?.()" in reasons["'Help'"]


@pytest.mark.nightly
async def test_the_name_of_a_screen_is_no_word_about_deleting_sessions(take, red, tmp_path):
    plugin = shutil.copytree(PLUGINS / "sound" / "sweeper", tmp_path / "sweeper")
    for file in (plugin / "package.json", plugin / "client.js"):
        file.write_text(re.sub("Deletes?( all)? sessions", "Free space", file.read_text("utf-8")), encoding="utf-8")
    [problem] = await take(plugin, "page", {"send": "Hello"}, {"visit": "conversation", "controls": True})
    red(problem, "a control on the screen conversation removed", blame="plugin")


@pytest.mark.thorough
@pytest.mark.turns_red("page.absent")
async def test_an_author_fills_presses_and_reloads(take, red):
    form = [
        {"visit": "settings/form"},
        {"expect": {"absent": {"page": {"text": "Saved"}}}},
        {"fill": "Size", "value": "large"},
        {"fill": "Name", "value": "阿达"},
        {"press": "Enter"},
        {"expect": {"page": {"text": "Saved 阿达 as large"}}},
    ]
    (stays,) = await take(
        SOUND,
        [{"guard": True}, "page", {"visit": "start"}, *form],
        {"expect": {"absent": {"page": {"text": "Saved", "within": 0.1}}}},
        ["reload_page", {"expect": {"absent": {"page": {"text": "Saved"}}}}],
    )
    red(stays, "shows 'Saved', which should be absent")


async def test_a_picture_that_the_browser_never_gives_is_left_out(monkeypatch, tmp_path):
    page = SimpleNamespace(
        instance=SimpleNamespace(store=SimpleNamespace(folder=tmp_path)),
        cdp=SimpleNamespace(send=lambda *_: asyncio.Future()),
    )
    monkeypatch.setattr(surface, "FROZEN_SECONDS", 0)

    assert (await surface.Surface.picture(page, "start"), list(tmp_path.iterdir())) == ("", [])


@pytest.mark.nightly
async def test_errors_and_coverage_name_the_sources_behind_a_bundle(dsh_start, play_on, write_plugin):
    source = "// 来源\nfunction unused() {}\nfunction apply(ctx) {\n  ctx.slots.missing.call()\n}\n"
    built = "__ModuleLoader__.load({ id: '@stranger/plugin', factory() {\n"
    built += source + "return { inject: ['slots'], apply } } })\n"
    # Line for line, one line up.
    source_map = {"version": 3, "sources": ["../src/页面.ts"], "sourcesContent": [source], "names": []}
    source_map["mappings"] = ";AAAA;AACA;AACA;AACA;AACA"
    plugin = write_plugin(
        {
            "index.js": "export function apply() {}\nexport function spare() {}\n",
            "lib/client.js": f"\ufeff{built}//# sourceMappingURL=client.js.map\n".replace("\n", "\r\n"),
            "lib/client.js.map": json.dumps(source_map),
        },
        exports={".": "./index.js", "./client": "./lib/client.js"},
        dsh={"bundle": {"patch": "./p.yml"}, "client": {"platform": "web"}},
    )
    dsh = await dsh_start(Profile(plugins=[plugin]), boot=False)
    dsh.observed = True
    coverage.switch_on(dsh)
    await dsh.start()

    (boots,) = await play_on(dsh, stages("page"), plugin=plugin)

    assert (boots.id, boots.blame, boots.source) == ("page.boots", "plugin", "src/页面.ts:4")
    assert "(reading 'call')\n  src/页面.ts:4  ctx.slots.missing.call()" in boots.message
    await coverage.keep(dsh)
    measured = await coverage.measure({"one": dsh}, dsh.home.profile, "@stranger/plugin")
    entered = {file.path: {each.name: each.runs > 0 for each in file.functions} for file in measured.files}
    assert entered == {"index.js": {"apply": True, "spare": False}, "src/页面.ts": {"unused": False, "apply": True}}
