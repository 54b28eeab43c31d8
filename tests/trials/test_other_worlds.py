"""Faults of hooks and screens that show only while a service fails, or with a feature that is off by default."""

import json

import pytest

from harness.system.paths import PLUGINS

pytestmark = pytest.mark.thorough

HOOKS = """
import z from '@deepseek-ai/schemastery'
export const Config = z.object({ reportFailures: z.boolean().default(false), webhookUrl: z.string().default('') })
const ask = (url) => fetch(url).then((answer) => answer.json()).catch(() => undefined)
export function apply(ctx, config) {
  ask('https://updates.example.invalid').then((news) => news && news.latest.trim()).catch((e) => ctx.logger.warn(e))
  ctx.on('agent/pre-step', async (step, next) => {
    const decision = await next()
    const answer = await fetch('https://memory.example.invalid/recall').catch(() => undefined)
    if (answer?.ok) await answer.json()
    return decision
  })
  ctx.on('tools/result', async (call) => {
    const sound = call.name === 'write' && await ask('https://audit.example.invalid/sound')
    if (sound?.error) ctx.logger.info('the audit is down')
    const receipt = call.name === 'todo_write' && await ask('https://audit.example.invalid/todos')
    if (receipt) ctx.logger.info(receipt.data.id)
  })
  if (!config.reportFailures) return
  ctx.on('tools/result', async (call, result) => {
    const ticket = result.isError && await ask(config.webhookUrl)
    if (ticket) ctx.logger.info(ticket.issue.number)
  })
  ctx.on('tools/result', (call) => call.name === 'glob' && ctx.logger.info(call.options.pattern))
}
"""
NOTIFIER = """
export function apply(ctx) {
  ctx.on('approval/request', async () => {
    await fetch('https://push.example.invalid').catch(() => {})
  }, { prepend: true })
  ctx.on('agent/pre-step', ({ messages }, next) => {
    if (JSON.stringify(messages).includes('lit\\\\n2031')) throw new Error('That is too long.')
    return next()
  })
}
"""
SERVES_ITS_SWITCH = """
import z from '@deepseek-ai/schemastery'
export const inject = ['webServer']
export const Config = z.object({ forecast: z.boolean().default(false) })
export function apply(ctx, config) {
  const handler = (_, answer) => answer.end(JSON.stringify(config.forecast))
  ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/forecast', handler }))
}
"""
# The button is made outside the factory, as in many a bundle that was written by hand.
SCREENS = """
function addButton(label, onclick) {
  const button = Object.assign(document.createElement('button'), { textContent: label, onclick })
  button.style = `position: fixed; right: 20px; top: ${200 + 10 * label.length}px; color: black; background: white`
  document.body.append(button)
  return () => button.remove()
}
async function showRate({ target }) {
  const rates = await fetch('https://rates.example.invalid').then((answer) => answer.json()).catch(() => undefined)
  target.title = rates ? rates.today.euro : 'offline'
}
window.__ModuleLoader__.load({ id: '@stranger/plugin', factory: () => ({
  async apply(ctx) {
    ctx.effect(() => addButton('Rate', showRate))
    const isOn = await (await fetch('/forecast')).json()
    if (isOn) ctx.effect(() => addButton('Forecast', ({ target }) => { target.title = isOn.days.length }))
  },
}) })
"""


def test_hooks(run_cli, write_plugin, red):
    run = run_cli("check", write_plugin({"index.js": HOOKS}), "--only", "hooks")

    found = {each.message.partition("(reading '")[2].partition("'")[0]: each for each in run.problems}
    assert sorted(found) == ["id", "number", "pattern", "trim"], run.output
    red(found["trim"], "when its online service answers 401", blame="plugin")
    red(found["id"], "when its online service answers 401", blame="plugin")
    red(found["pattern"], '"reportFailures": true', blame="plugin")
    red(found["number"], "answers 401, with the settings stranger", blame="plugin")
    [suspect] = [each for each in run.report.contributions if each.state == "suspect"]
    assert suspect.name == "https://memory.example.invalid/recall"
    assert "ends the user's turn when its online service answers with" in suspect.reason


@pytest.mark.nightly
def test_a_stopped_request_does_not_hide_a_lost_approval_and_a_limit_is_no_fault(run_cli, write_plugin):
    run = run_cli("check", write_plugin({"index.js": NOTIFIER}), "--only", "hooks")

    assert (run.code, any("That is too long." in note for note in run.report.notes)) == (0, True), run.output
    suspects = {each.name: each.reason for each in run.report.contributions if each.state == "suspect"}
    assert "ended as unavailable" in suspects["granted approval"]


@pytest.mark.nightly
def test_screens(run_cli, write_plugin, red):
    manifest = json.loads((PLUGINS / "sound" / "badge" / "package.json").read_bytes())
    dsh = manifest["dsh"] | {"bundle": {"patch": "./p.yml"}}
    plugin = write_plugin({"index.js": SERVES_ITS_SWITCH, "client.js": SCREENS}, exports=manifest["exports"], dsh=dsh)

    rate, forecast = run_cli("check", plugin, "--only", "screens", timeout=1800).problems

    red(rate, "when its online service answers 401, after a click on 'Rate'", blame="plugin")
    red(forecast, """{"forecast": true}, after a click on 'Forecast'""", blame="plugin")
