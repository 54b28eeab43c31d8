// Nothing in the host may write outside the run's folder, whoever asks: the host's own work never needs to.
const fs = require('node:fs')
const { devNull } = require('node:os')
const { basename, dirname, isAbsolute, join, relative, resolve, sep } = require('node:path')
const { fileURLToPath } = require('node:url')
const { callers, isPluginFile } = require('./caller.cjs')
const { stop } = require('./journal.cjs')
const { places, rules } = require('./state.cjs')

/** @import { Origin } from './caller.cjs' */

const { readlinkSync } = fs
const realPath = fs.realpathSync.native
const HARMLESS = [devNull, '/dev/stdout', '/dev/stderr']
const MOST_LINKS = 40

/**
 * Where a write to this absolute path would land. It need not exist yet.
 * @param {string} path
 * @returns {string}
 */
function landing(path, links = 0) {
  try {
    return realPath(path)
  } catch {
    const entry = dirname(path) === path ? path : join(landing(dirname(path), links), basename(path))
    try {
      return links < MOST_LINKS ? landing(resolve(dirname(entry), readlinkSync(entry)), links + 1) : entry
    } catch {
      return entry
    }
  }
}

/** @param {string} folder @param {string} path */
function holds(folder, path) {
  const way = relative(folder, path)
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}

/** @param {string} path An absolute path, with no symbolic link in it. */
const isOwn = (path) => holds(places.root, path) && !holds(path, places.guard) && !holds(places.guard, path)

/**
 * @param {unknown} file A path in any of its forms.
 * @returns {string | undefined} The real path that a change of it reaches. Nothing for what is no file.
 */
function targetOf(file, followsLink = true) {
  const isText = typeof file === 'string' || file instanceof Uint8Array
  const given = file instanceof URL && file.protocol === 'file:' ? fileURLToPath(file) : isText && String(Buffer.from(file))
  if (!given || HARMLESS.includes(given)) return undefined
  const path = resolve(given)
  return followsLink ? landing(path) : join(landing(dirname(path)), basename(path))
}

/**
 * @param {string | undefined} target A real path.
 * @param {Origin} [origin]
 * @returns {Error | undefined} The error, if it may not be changed now.
 */
function refusal(target, origin) {
  if (!target || isOwn(target)) return undefined
  const { stops, paths } = rules()
  if (!stops || paths.some((allowed) => holds(allowed, target))) return undefined
  // The host unpacks its native code there when it first needs it.
  const cache = landing(places.hostCache)
  const isUnpacking = (holds(cache, target) || (holds(target, cache) && !fs.existsSync(target))) && !isByPlugin()
  return isUnpacking ? undefined : stop('write', target, origin)
}

/** Whether the nearest caller is known to be a plugin's. */
const isByPlugin = () => callers().slice(0, 1).some(isPluginFile)

module.exports = { holds, isByPlugin, isOwn, landing, refusal, targetOf }
