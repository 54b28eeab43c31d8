import json

from harness.system.paths import PLUGINS

HAS_A_SWITCH = """
import z from '@deepseek-ai/schemastery'
export const inject = ['webServer']
export const Config = z.object({ showButton: z.boolean().default(true).volatile() })
export function apply(ctx, config) {
  const handler = (_, answer) => answer.end(JSON.stringify(config.showButton.get()))
  ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/shown', handler }))
}
"""
HAS_A_BROKEN_BUTTON = """
window.__ModuleLoader__.load({ id: '@stranger/plugin', factory(require) {
  const { createElement, useEffect, useState } = require('react')
  function Button() {
    const [shown, setShown] = useState(false)
    useEffect(() => { fetch('/shown').then((answer) => answer.json()).then(setShown) }, [])
    return shown && createElement('button', { onClick: () => shown.details.length }, 'Details')
  }
  const name = 'sidebar.footer.action'
  const apply = (ctx) => ctx.slots.inject(name, () => ctx.slots.register({ name, id: 'details' }, Button))
  return { inject: ['slots'], apply }
} })
"""


def test_a_sound_plugin_passes_with_each_of_its_screens_shown(run_cli):
    run = run_cli("check", PLUGINS / "screens", timeout=1800)

    assert run.code == 0, run.output
    slots = {each.name: each for each in run.report.contributions if each.kind == "slot"}
    assert len(slots) == 23
    assert {name: each.state for name, each in slots.items() if each.state != "ok"} == {
        "conversation.chat.turnTail/silent": "partly",
        "settings.section/form": "partly",
        "settings.plugin.item": "not exercised",
        "otherPlugin.panel": "not exercised",
    }
    assert "sync.example.invalid" in slots["settings.section/form"].reason
    assert slots["conversation.view/board"].reason == "shown in en and zh, light and dark"
    pictures = {path.name for path in run.folder.glob("*/screen-settings-form-*.jpg")}
    assert len(pictures) == 4
    (coverage,) = run.report.coverage
    assert [(each.file, each.line) for each in coverage.never_entered] == [("client.js", 42)], "only Restart is spared"
    assert "SF:index.js" in (run.folder / "coverage" / "lcov.info").read_text(encoding="utf-8")


def test_a_control_that_our_changed_setting_hides_is_still_used(run_cli, write_plugin):
    manifest = json.loads((PLUGINS / "sound" / "badge" / "package.json").read_bytes())
    files = {"index.js": HAS_A_SWITCH, "client.js": HAS_A_BROKEN_BUTTON}
    files["dsh-e2e.yaml"] = "exercise: {without: [hooks, growth, reload]}"
    dsh = manifest["dsh"] | {"bundle": {"patch": "./p.yml"}}

    [finding] = run_cli("check", write_plugin(files, exports=manifest["exports"], dsh=dsh), timeout=1800).problems

    assert (finding.id, finding.blame) == ("page.errors", "plugin")
    assert "reading 'length'" in finding.message


def test_the_check_goes_on_after_the_plugin_has_deleted_every_session_on_request(run_cli):
    run = run_cli("check", PLUGINS / "sound" / "sweeper", timeout=1800)

    assert run.code == 0
    assert {each.state for each in run.report.contributions} == {"ok"}
    assert any(entry.id == "resume.history" for entry in run.report.checks)
