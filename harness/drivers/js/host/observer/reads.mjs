// What is read: a plugin's own files, whose words may rightly come back in an answer, and what lies in DSH_HOME.
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { join, sep } from 'node:path'
import { fileURLToPath } from 'node:url'
import { noteOpenedLog } from './callbacks.mjs'
import { caller, isHostFile } from './owners.mjs'

/** @import { Host } from './types.d.ts' */

const SHIPPED_DATA = /[\\/]profiles[\\/]web[\\/]node_modules[\\/].*(?<!\.[cm]?js|[\\/]package\.json)$/
const HOME = join(process.env.DSH_HOME ?? '', sep)
const LOG = /^sessions[\\/].*\.jsonl/

/** @type {Set<string>} */
const read = new Set()
/** The files and folders at the top of DSH_HOME in which the host, or a plugin, has looked. */
const lookedIn = { host: new Set(['profiles', 'sessions']), plugins: new Set() }

/**
 * @param {string} path
 * @param {boolean} mayWrite Node opens a file in the same way to write it
 */
function noteLook(path, mayWrite) {
  if (!path.startsWith(HOME)) return
  const inside = path.slice(HOME.length)
  const [top = ''] = inside.split(/[\\/]/)
  if (LOG.test(inside)) noteOpenedLog(path)
  if (lookedIn.host.has(top)) return
  const file = caller()?.file ?? ''
  if (isHostFile(file)) lookedIn.host.add(top)
  else if (file && !mayWrite) lookedIn.plugins.add(top)
}

export function watchReads() {
  /** @type {[Host, string[]][]} */
  const readers = [
    [fs, ['readFile', 'readFileSync', 'createReadStream', 'open', 'openSync', 'readdir', 'readdirSync']],
    [fs.promises, ['readFile', 'open', 'readdir', 'opendir']],
  ]
  for (const [owner, names] of readers) {
    for (const name of names) {
      owner[name] = new Proxy(owner[name], {
        apply(original, self, args) {
          const path = args[0] instanceof URL && args[0].protocol === 'file:' ? fileURLToPath(args[0]) : args[0]
          if (typeof path === 'string') {
            if (SHIPPED_DATA.test(path) && !name.includes('dir')) read.add(path)
            noteLook(path, name.startsWith('open') && name !== 'opendir')
          }
          return Reflect.apply(original, self, args)
        },
      })
    }
  }
  syncBuiltinESMExports()
}

export const filesRead = () => [...read]

export const homeReads = () => ({ host: [...lookedIn.host], plugins: [...lookedIn.plugins] })
