// How long the host takes to start, and for how long each plugin holds it up.
import { subscribe } from 'node:diagnostics_channel'
import { performance } from 'node:perf_hooks'
import { contained } from './failures.mjs'
import { ownerOfFiber } from './owners.mjs'
import { LOADING } from './rows.mjs'

/** @import { Host } from './types.d.ts' */

/** @type {Map<string, {busy: number, waited: number}>} In milliseconds, by plugin. */
const delays = new Map()
/** @type {{seconds: number, processor_seconds: number} | undefined} */
let atReady

const delayOf = contained((/** @type {Host} */ fiber) => {
  const { plugin } = atReady ? { plugin: '' } : ownerOfFiber(fiber)
  if (plugin && !delays.has(plugin)) delays.set(plugin, { busy: 0, waited: 0 })
  return delays.get(plugin)
})

/** Rows start side by side, so only the time in a plugin's `apply` counts, and that in which the host idles for it. @param {Host} root */
export function watchBoot(root) {
  // The first request is our login, which follows the ready line at once.
  subscribe('http.server.request.start', () => {
    if (atReady) return
    const { user, system } = process.cpuUsage()
    atReady = { seconds: process.uptime(), processor_seconds: (user + system) / 1e6 }
  })

  /** @type {WeakMap<object, number>} */
  const idleBefore = new WeakMap()
  root.on('internal/status', (/** @type {Host} */ fiber) => {
    const delay = delayOf(fiber)
    if (!delay) return
    const { idle } = performance.eventLoopUtilization()
    if (fiber.state === LOADING) idleBefore.set(fiber, idle)
    else delay.waited = Math.max(delay.waited, idle - (idleBefore.get(fiber) ?? idle))
  }, { global: true })

  const fibers = Object.getPrototypeOf(root.fiber)
  if (!fibers._execute) return
  fibers._execute = new Proxy(fibers._execute, {
    apply(execute, self, args) {
      const delay = args[0] === self._runner ? delayOf(self) : undefined
      const began = performance.now()
      try {
        return Reflect.apply(execute, self, args)
      } finally {
        if (delay) delay.busy += performance.now() - began
      }
    },
  })
}

/** @param {{plugin: string}} question */
export function boot({ plugin }) {
  const { busy = 0, waited = 0 } = delays.get(plugin) ?? {}
  return atReady ? { ...atReady, held_seconds: (busy + waited) / 1000 } : null
}
