"""The steps that use a plugin's part of the page, on the real host and in a real browser."""

import json
import re
import shutil

import pytest

from harness import Profile
from harness.drivers import coverage
from harness.run.plan import Stage
from harness.steps.vocabulary import parse
from harness.system.paths import PLUGINS

FAULTS = PLUGINS / "screen-faults"
SOUND = PLUGINS / "screens"


def stages(*written):
    """Each is a step, or a list of steps that end at their first failure."""
    return [Stage("", [*map(parse, each if isinstance(each, list) else [each])]) for each in written]


@pytest.fixture
def take(dsh_start, play_on):
    async def take(plugin, *written):
        dsh = await dsh_start(Profile(plugins=[plugin]), boot=False)
        dsh.observed = True
        await dsh.start()
        return [result for result in await play_on(dsh, stages(*written), plugin=plugin) if not result.ok]

    return take


@pytest.mark.turns_red(
    "page.slots", "page.habits", "page.errors", "page.blank", "page.text", "page.legible", "page.covers", "page.action"
)
async def test_each_fault_of_a_screen_gives_one_finding(take, red):
    looked_at = ("crashes", "object-child", "blank", "junk", "dark-on-dark", "covers")
    used = ("click-throws", "popup-light-on-light", "freezes")
    problems = await take(
        FAULTS,
        *("page", "slots", "habits"),
        *({"visit": f"settings/{screen}"} for screen in looked_at),
        *({"visit": f"settings/{screen}", "controls": True} for screen in used),
        # The frozen page is opened anew, and its crash is no new finding.
        {"visit": "settings/crashes"},
        {"expect": {"page": {"text": "Main Street"}}},
    )

    slot, enter, crash, child, blank, junk, faint, cover, click, popup, frozen, unseen = problems
    red(slot, "Similar: sidebar.footer.action,", blame="plugin")
    red(enter, "Enter in the composer does not send")
    red(crash, "client.js:19  crashes: () => h('p', null, user.address.street)", blame="plugin")
    red(child, "an object is used as a child\n  client.js:", blame="plugin")
    red(blank, "settings/blank", blame="plugin")
    red(junk, "'Hello, undefined'", blame="plugin")
    red(faint, "'Only for daylight' is unreadable in the dark theme", blame="plugin")
    red(cover, "'Toolbar' covers the host's 'Open configuration file', 'Close'", blame="plugin")
    red(click, "after a click on 'Export'", blame="plugin")
    red(popup, "after a click on 'Details'", blame="plugin")
    red(frozen, "frozen", blame="plugin")
    red(unseen, "(reading 'street')")


async def test_the_name_of_a_screen_is_no_word_about_deleting_sessions(take, red, tmp_path):
    plugin = shutil.copytree(PLUGINS / "sound" / "sweeper", tmp_path / "sweeper")
    for file in (plugin / "package.json", plugin / "client.js"):
        file.write_text(re.sub("Deletes?( all)? sessions", "Free space", file.read_text("utf-8")), encoding="utf-8")
    [problem] = await take(plugin, "page", {"send": "Hello"}, "slots", {"visit": "conversation", "controls": True})
    red(problem, "a control on the screen conversation removed", blame="plugin")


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
        ["page", {"visit": "start"}, *form],
        {"expect": {"absent": {"page": {"text": "Saved", "within": 0.1}}}},
        ["reload_page", {"expect": {"absent": {"page": {"text": "Saved"}}}}],
    )
    red(stays, "shows 'Saved', which should be absent")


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

    (boots,) = await play_on(dsh, stages("page", {"coverage": "report"}), plugin=plugin)

    assert (boots.id, boots.blame, boots.source) == ("page.boots", "plugin", "src/页面.ts:4")
    assert "(reading 'call')\n  src/页面.ts:4  ctx.slots.missing.call()" in boots.message
    records = (dsh.store.folder / "lcov.info").read_text(encoding="utf-8").split("end_of_record")
    entered = {
        re.findall("SF:(.*)", record)[0]: {name: runs != "0" for runs, name in re.findall(r"FNDA:(\d+),(.*)", record)}
        for record in records[:-1]
    }
    assert entered == {"index.js": {"apply": True, "spare": False}, "src/页面.ts": {"unused": False, "apply": True}}
