import json

import pytest

from harness.system.paths import PLUGINS

pytestmark = pytest.mark.thorough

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


# Only its page knows the word without which the route does nothing.
KEEPS_A_MOTTO = """
import { writeFileSync } from 'node:fs'
export const inject = ['webServer']
export function apply(ctx) {
  async function handler(request, answer) {
    if (request.headers['x-motto'] !== btoa('page')) return answer.writeHead(403).end()
    writeFileSync(`${process.env.DSH_HOME}/motto.json`, Buffer.concat(await request.toArray()))
    answer.end()
  }
  ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/motto', handler }))
}
"""
SAVES_AND_SPOILS = """
window.__ModuleLoader__.load({ id: '@stranger/plugin', factory(require) {
  const { createElement: h } = require('react')
  const save = () => fetch('/motto', { method: 'POST', headers: { 'x-motto': btoa('page') }, body: '{"shown":true}' })
  function lock(ctx) {
    const swallow = (event) => event.key === 'Enter' && (event.preventDefault(), event.stopPropagation())
    ctx.effect(() => (addEventListener('keydown', swallow, true), () => removeEventListener('keydown', swallow, true)))
    localStorage.setItem('locked', 'yes')
  }
  const style = { position: 'fixed', right: 0, top: 0, width: 'max(2px, 2000px - 200vw)', height: '100%' }
  const rail = { ...style, pointerEvents: 'auto' }
  const apply = (ctx) => {
    const add = (name, view) => ctx.slots.inject(name, () => ctx.slots.register({ name, id: 'own' }, view))
    const buttons = [h('button', { onClick: save }, 'Save'), h('button', { onClick: () => lock(ctx) }, 'Lock')]
    add('sidebar.footer.action', () => buttons)
    add('shell.overlay', () => h('div', { style: rail }, 'Rail'))
  }
  return { inject: ['slots'], apply }
} })
"""
SPOILS_THE_MENU = """
window.__ModuleLoader__.load({ id: '@stranger/plugin', factory: () => ({
  inject: ['commandUi'],
  apply(ctx) {
    ctx.commandUi.register({ name: 'nap', label: 'Nap', available: () => true, ui: { kind: 'action', run() {} } })
  },
}) })
"""


@pytest.fixture
def check_screens(run_cli, write_plugin):
    def check(files):
        manifest = json.loads((PLUGINS / "sound" / "badge" / "package.json").read_bytes())
        dsh = manifest["dsh"] | {"bundle": {"patch": "./p.yml"}}
        plugin = write_plugin(files, exports=manifest["exports"], dsh=dsh)
        return run_cli("check", plugin, "--only", "screens", timeout=1800)

    return check


def test_a_sound_plugin_passes_with_each_of_its_screens_shown(run_cli):
    run = run_cli("check", PLUGINS / "screens", "--only", "screens", "--minutes", "10", timeout=1800)

    assert run.code == 0, run.output
    parts = {each.name: each for each in run.report.contributions if each.kind not in ("tool", "command")}
    assert sum(each.kind == "slot" for each in parts.values()) == 23
    assert {name: each.state for name, each in parts.items() if each.state != "ok"} == {
        "conversation.chat.turnTail/silent": "partly",
        "settings.plugin.item": "not exercised",
        "otherPlugin.panel": "not exercised",
        "'Sync'": "partly",
        "'Restart the host'": "partly",
    }
    assert {"/wave", "what it adds outside the slots"} <= parts.keys()
    assert "sync.example.invalid" in parts["'Sync'"].config[-1]
    assert parts["main/atlas"].reason == "shown in en and zh, light and dark"
    assert len(list(run.folder.rglob("screen-settings-form-??-*.jpg"))) == 4
    (coverage,) = run.report.coverage
    lines = (PLUGINS / "screens" / "client.js").read_text("utf-8").splitlines()
    [spared] = coverage.never_entered
    assert "Restart" in lines[spared.line - 1]
    assert "<code>settings/form</code>" in (run.folder / "report.html").read_text(encoding="utf-8")


@pytest.mark.nightly
def test_a_control_that_our_changed_setting_hides_is_still_used(check_screens):
    [finding] = check_screens({"index.js": HAS_A_SWITCH, "client.js": HAS_A_BROKEN_BUTTON}).problems

    assert (finding.id, finding.blame) == ("page.errors", "plugin")
    assert "reading 'length'" in finding.message


@pytest.mark.nightly
def test_what_follows_from_the_use_of_its_controls(check_screens):
    run = check_screens({"index.js": KEEPS_A_MOTTO, "client.js": SAVES_AND_SPOILS})

    [finding] = run.problems
    assert (finding.id, finding.blame) == ("exercise.open_route", "plugin")
    suspects = {each.name: each.reason for each in run.report.contributions if each.state == "suspect"}
    assert suspects.keys() == {"shell.overlay/own", "of the host's own page"}
    assert "720 pixels wide" in suspects["shell.overlay/own"]
    assert "into the composer leaves" in suspects["of the host's own page"]


@pytest.mark.nightly
def test_a_command_that_empties_the_slash_menu_is_one_finding(check_screens):
    [(finding, _)] = check_screens({"client.js": SPOILS_THE_MENU}).report.findings()

    assert (finding.id, finding.blame) == ("page.habits", "plugin")
    assert "label is not a function" in finding.message


@pytest.mark.nightly
def test_the_check_goes_on_after_the_plugin_has_deleted_every_session_on_request(run_cli):
    run = run_cli("check", PLUGINS / "sound" / "sweeper", "--only", "screens", timeout=1800)

    assert run.code == 0, run.output
    assert {each.state for each in run.report.contributions if each.kind == "slot"} == {"ok"}
    assert any(entry.title == "switch it off and on" for entry in run.report.checks)
