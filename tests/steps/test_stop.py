"""`stop` waits for what a turn has left under way, as that may still crash the host."""

import sys

import pytest

from harness import Profile
from harness.drivers.host import observer
from harness.steps.life_cycle import Stop
from harness.system.paths import PLUGINS
from harness.system.waiting import until

LEAVES_WORK = """
import { execFile } from 'node:child_process'
import { createServer } from 'node:http'
import { setTimeout as pause } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'

export const inject = ['webServer']
export function apply(ctx) {
  const silent = createServer(() => {}).listen(0, '127.0.0.1')
  const begin = {
    timer(signal) {
      const timer = setInterval(() => {}, 500).unref()
      signal.onabort = () => clearInterval(timer)
    },
    pause: (signal) => pause(600_000, null, { signal }),
    request: (signal) => fetch(`http://127.0.0.1:${silent.address().port}`, { signal }),
    program: (signal) => void execFile(%r, ['-c', 'input()'], { signal }, () => {}),
    worker(signal) {
      const worker = new Worker('setInterval(() => {}, 1000)', { eval: true })
      signal.onabort = () => worker.terminate()
    },
    nothing() {},
  }
  let work
  ctx.webServer.register({ kind: 'prefix', path: '/begin', handler(request, response) {
    work?.abort()
    work = new AbortController()
    begin[request.url.split('/').pop()](work.signal)?.catch(() => {})
    response.end()
  } })
}
"""
CRASHES_LATE = """
import { setTimeout as pause } from 'node:timers/promises'
export function apply(ctx) {
  ctx.on('session/event', (_, { type }) => void (type === 'turn/end' && pause(800).then(() => upload())))
}
"""


@pytest.mark.thorough
async def test_a_host_with_work_under_way_is_not_idle(dsh_start, write_plugin):
    dsh = await dsh_start(Profile(plugins=[write_plugin({"index.js": LEAVES_WORK % sys.executable})]))
    for work in ("timer", "pause", "request", "program", "worker"):
        await dsh.request("GET", "/begin/nothing")
        assert await until(lambda: observer.is_idle(dsh, 2), 60), f"before the {work}"
        (await dsh.request("GET", f"/begin/{work}")).raise_for_status()
        assert not await observer.is_idle(dsh, 2), work


@pytest.mark.thorough
async def test_a_crash_that_comes_after_the_turn_is_seen(steps_on, write_plugin, red):
    take = await steps_on(Profile(plugins=[write_plugin({"index.js": CRASHES_LATE})]))
    [crash] = await take("new", {"prompt": "Hello"}, Stop())
    red(crash, "upload is not defined", blame="plugin")
    assert crash.source == "index.js:4"


@pytest.mark.thorough
async def test_a_crash_by_a_companion_names_the_companion(steps_on, write_plugin, red):
    companion = write_plugin({"index.js": CRASHES_LATE}, folder="companion", name="dsh-uploader")
    take = await steps_on(Profile(plugins=[companion, PLUGINS / "sound" / "word-count"]))
    [crash] = await take("new", {"prompt": "Hello"}, Stop())
    red(crash, "thrown by the companion dsh-uploader", blame="companion")
