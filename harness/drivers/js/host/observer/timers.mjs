// Timers that repeat and file watchers: no list of the host has them.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { watched } from './calls.mjs'
import { contained } from './failures.mjs'
import { isInstalled, packageOf, stack } from './owners.mjs'
import { noteFor } from './registrations.mjs'
import { locate } from './source.mjs'

/** @import { Host, Registration } from './types.d.ts' */

const TIMER_FRAMES = 17
const GO_BETWEENS = /[\\/](cordis|cordis-plugin-timer|observer)[\\/]/
/** @type {Map<Registration, () => unknown>} */
const ticks = new Map()

/** A timer has no name, so it goes by the line that started it. */
const noteCaller = contained((/** @type {string} */ kind, /** @type {Registration['describe']} */ describe) => {
  const frame = stack(TIMER_FRAMES).find(({ file }) => file && !GO_BETWEENS.test(file))
  const plugin = packageOf(frame?.file ?? '')?.name
  if (!frame || !plugin || !isInstalled(plugin)) return undefined
  const { file, line } = locate(frame)
  return noteFor({ plugin, row: '' })(kind, `${file}:${line}`, describe)
})

export function watchTimers() {
  globalThis.setInterval = new Proxy(setInterval, {
    apply(start, self, [callback, delay, ...args]) {
      const registration = noteCaller('timer', () => (timer._destroyed ? null : {}))
      const tick = registration ? watched(registration, callback) : callback
      /** @type {Host} */
      const timer = Reflect.apply(start, self, [tick, delay, ...args])
      if (registration) ticks.set(registration, () => !timer._destroyed && tick.apply(timer, args))
      return timer
    },
  })
  for (const method of /** @type {const} */ (['watch', 'watchFile'])) {
    fs[method] = new Proxy(/** @type {Host} */ (fs[method]), {
      apply(watch, self, args) {
        const registration = noteCaller('watcher', () => ({}))
        return Reflect.apply(watch, self, registration ? args.map((arg) => watched(registration, arg)) : args)
      },
    })
  }
  syncBuiltinESMExports()
}

/**
 * Run a timer's callback now: its first tick may be hours away. Gives what it threw, which would have ended the host.
 * @param {{name: string}} question
 */
export async function tick({ name }) {
  try {
    await Promise.all([...ticks].filter(([registration]) => registration.name === name).map(([, run]) => run()))
    return ''
  } catch (error) {
    return String(error)
  }
}
