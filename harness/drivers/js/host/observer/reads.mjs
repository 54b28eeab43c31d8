// Which of its own files a plugin has read. A word in one of them may rightly come back in an answer.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { fileURLToPath } from 'node:url'

/** @import { Host } from './types.d.ts' */

const SHIPPED_DATA = /[\\/]profiles[\\/]web[\\/]node_modules[\\/].*(?<!\.[cm]?js|[\\/]package\.json)$/

/** @type {Set<string>} */
const read = new Set()

export function watchReads() {
  /** @type {[Host, string[]][]} */
  const readers = [[fs, ['readFile', 'readFileSync', 'createReadStream', 'open', 'openSync']], [fs.promises, ['readFile', 'open']]]
  for (const [owner, names] of readers) {
    for (const name of names) {
      owner[name] = new Proxy(owner[name], {
        apply(original, self, args) {
          const path = args[0] instanceof URL && args[0].protocol === 'file:' ? fileURLToPath(args[0]) : args[0]
          if (typeof path === 'string' && SHIPPED_DATA.test(path)) read.add(path)
          return Reflect.apply(original, self, args)
        },
      })
    }
  }
  syncBuiltinESMExports()
}

export const filesRead = () => [...read]
