// The host's logger prints nothing, and it is where most swallowed errors end.
import { format } from 'node:util'
import { isNativeError } from 'node:util/types'
import { noteError, record } from './errors.mjs'
import { append } from './journal.mjs'
import { caller, ownerOfFiber, packageOf } from './owners.mjs'
import { locate } from './source.mjs'

/** @import { Host } from './types.d.ts' */

// How V8 words a mistake, for a plugin that logs only an error's message.
const ENGINE_WORDS = /Cannot (read|set) properties of (undefined|null) \(|Cannot destructure property '|Assignment to constant variable\.|Cannot access '.+' before initialization|[\w$)\]] is not (a function|iterable|a constructor)\b|cannot get property ".+" without inject/
const MOST_LINES = 5000
let lines = 0

/**
 * @param {string} plugin
 * @param {string} level
 * @param {unknown[]} args
 */
function noteLine(plugin, level, args) {
  const isProblem = level === 'warn' || level === 'error'
  if (!plugin && !isProblem) return
  const text = format(...args.map((arg) => (isNativeError(arg) ? String(arg) : arg))).slice(0, 2000)
  lines += 1
  if (lines <= MOST_LINES) append('plugin-log', { plugin, level, text })
  if (!isProblem) return
  const errors = args.filter(isNativeError)
  for (const error of errors) noteError(error)
  const frame = plugin && errors.length === 0 && ENGINE_WORDS.test(text) ? caller() : undefined
  if (frame && packageOf(frame.file)) record({ plugin, nature: 'mistake', error: text.split('\n')[0] ?? '', ...locate(frame) })
}

/** @param {Host} root */
export function watchLogs(root) {
  root.logger.exporter({
    levels: { default: 3 },
    /** @param {Host} message */
    export({ type, args, fiber }) {
      noteLine(ownerOfFiber(fiber?.deref()).plugin, type, args)
    },
  })
  for (const level of /** @type {const} */ (['log', 'info', 'warn', 'error'])) {
    console[level] = new Proxy(console[level], {
      apply(print, self, args) {
        const plugin = packageOf(caller()?.file ?? '')?.name
        if (plugin) noteLine(plugin, level === 'log' ? 'info' : level, args)
        return Reflect.apply(print, self, args)
      },
    })
  }
}
