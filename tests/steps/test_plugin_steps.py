"""The steps that bring in a plugin which was written for an older host."""

import pytest

from harness import Profile
from harness.run.case import Case
from harness.run.hosts import Hosts
from harness.run.plan import Plan, Stage
from harness.steps.install import Imports
from harness.steps.plugin import Add

OLD_PLUGIN = {
    "index.js": """
        import { redactSecrets, settingsNamespace } from '@deepseek-ai/dsh-settings'
        import './part.js'
        try { await import('./for-old-hosts.js') } catch {}
    """,
    "part.js": "export { deepEqualJson } from '@deepseek-ai/dsh-settings'; import '@deepseek-ai/dsh-gone'; import 'fs'",
    "for-old-hosts.js": "import '@deepseek-ai/dsh-expected-to-be-gone'",
    "client.js": """
        const ui = require('@deepseek-ai/dsh-client-ui-primitives')
        require('@deepseek-ai/dsh-client-runtime/client')
        require('@deepseek-ai/dsh-client-ui-sidebar/client')
        const view = () => [createElement(ui.Button), createElement(ui.IconGone), createElement(ui.IconNew ?? 'i')]
    """,
}


@pytest.mark.thorough
@pytest.mark.turns_red("install.add", "install.imports")
async def test_past_the_gate_all_that_is_gone_is_one_finding(dsh_start, write_plugin, red):
    folder = write_plugin(
        OLD_PLUGIN,
        exports={".": "./index.js", "./client": "./client.js"},
        dsh={"bundle": {"patch": "./p.yml"}, "client": {"platform": "web"}},
        peerDependencies={"@deepseek-ai/dsh-settings": "^0.1.0-rc.8"},
    )
    plan = Plan(profile=Profile(), plugin=str(folder), stages=[], boots=False)
    async with Hosts(plan, dsh_start, Case("")).subject() as play:
        await play.take(Stage("install", [Add(overrule=True), Imports()]))
    gate, imports = (finding.result for finding in play.findings)
    red(gate, '"^0.1.0-rc.8"', blame="plugin")
    red(imports, "lacks what the plugin imports", blame="plugin")
    lines = imports.message.splitlines()
    assert [*lines[1:5], lines[-1]] == [
        "in the host, @deepseek-ai/dsh-settings does not export settingsNamespace, deepEqualJson (index.js, part.js)",
        "in the host, there is no module @deepseek-ai/dsh-gone (part.js)",
        "in the page, @deepseek-ai/dsh-client-ui-primitives does not export IconGone (client.js)",
        "in the page, there is no module @deepseek-ai/dsh-client-runtime/client (client.js)",
        "The check went on with its version range widened.",
    ]
    places = [line.split()[0] for line in lines if line.startswith("  ")]
    assert places == ["index.js:2", "part.js:1", "part.js:1", "client.js:3", "client.js:5"]
    assert "Take `defineStore` and `createSnapshotStore` from @deepseek-ai/dsh-client-store." in imports.message
    assert play.context.report.notes == ["the steps after the install ran with its version range widened"]


@pytest.mark.thorough
async def test_a_shipped_file_is_the_authors_wording_for_every_step_once_the_plugin_has_read_it(steps_on, write_plugin):
    read = "fs.readFileSync(new URL('a.json', import.meta.url))"
    code = f"import fs from 'node:fs'\nexport const apply = () => void {read}"
    files = {"index.js": code, "a.json": '["Setting it to NaN"]', "README.md": "It may say undefined"}
    take = await steps_on(Profile(plugins=[write_plugin(files)]))
    assert await take("new") == []
    wording = (await take.context.wording())()
    assert ("Setting it to NaN" in wording, "It may say" in wording) == (True, False)
