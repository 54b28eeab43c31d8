// The host's logger prints nothing, and it is where most swallowed errors end.
import { format } from 'node:util'
import { isNativeError } from 'node:util/types'
import { noteTrouble } from './callbacks.mjs'
import { quotedIn, quotesAnError } from './caught.mjs'
import { noteError } from './errors.mjs'
import { contained, noteFailure } from './failures.mjs'
import { append } from './journal.mjs'
import { caller, ownerOfFiber, packageOf } from './owners.mjs'

/** @import { Host } from './types.d.ts' */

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
  if (level === 'error' || args.some(isNativeError) || quotesAnError(text)) noteTrouble(plugin, text)
  for (const error of [...args.filter(isNativeError), ...quotedIn(text)]) noteError(error, 'logged')
}

/** @param {Host} root */
export function watchLogs(root) {
  root.logger.exporter({
    levels: { default: 3 },
    export: contained((/** @type {Host} */ { type, args, fiber }) => noteLine(ownerOfFiber(fiber?.deref()).plugin, type, args)),
  })
  for (const level of /** @type {const} */ (['log', 'info', 'warn', 'error'])) {
    console[level] = new Proxy(console[level], {
      apply(print, self, args) {
        try {
          const plugin = packageOf(caller()?.file ?? '')?.name
          if (plugin) noteLine(plugin, level === 'log' ? 'info' : level, args)
        } catch (error) {
          noteFailure(error)
        }
        return Reflect.apply(print, self, args)
      },
    })
  }
}
