// Whose code a file, a stack frame or a row is.
import { existsSync, readFileSync } from 'node:fs'
import { dirname, isAbsolute, join, resolve, sep } from 'node:path'
import { fileURLToPath } from 'node:url'

/** @import { Frame, Host, Owner } from './types.d.ts' */

const OUR_FOLDER = resolve(fileURLToPath(import.meta.url), '../..') + sep
const PROFILE = join(process.env.DSH_HOME ?? '', 'profiles', 'web')
const CALLER_FRAMES = 12
export const DEEP_FRAMES = 24
const PLACE = /^\s+at (?:async )?(?:.*? \()?(.+):(\d+):(\d+)\)?$/
const HOST_FILE = /^(?:[a-z]:)?[\\/]snapshot[\\/]|[\\/]node_modules[\\/]@deepseek-ai[\\/]/i
export const CORDIS_FILE = /[\\/]@deepseek-ai[\\/]cordis[\\/]/
// Its `rpc.handle` and `fetch.register` only pass the call on.
const CONNECTION = 'dsh-client-connection'
/** @type {Map<string, {name: string, folder: string} | undefined>} */
const packages = new Map()

/**
 * The frames of a stack. One of a built-in function has no file.
 * @param {string} trace
 * @returns {Frame[]}
 */
export function framesOf(trace) {
  return trace.split('\n').filter((text) => /^\s+at /.test(text)).map((text) => {
    const [, place = '', line, column] = PLACE.exec(text) ?? []
    const file = place.startsWith('file:') ? fileURLToPath(place) : isAbsolute(place) ? place : ''
    return { text: text.trim(), file, line: Number(line), column: Number(column) }
  })
}

/**
 * The package that a file belongs to, unless it is the host's or ours.
 * @param {string} file
 */
export function packageOf(file) {
  if (!file || file.startsWith(OUR_FOLDER)) return undefined
  if (!packages.has(file)) {
    const found = HOST_FILE.test(file) && !file.includes(join('profiles', 'web')) ? undefined : enclosing(dirname(file))
    packages.set(file, found && (!HOST_FILE.test(file) || isInstalled(found.name)) ? found : undefined)
  }
  return packages.get(file)
}

/** @param {string} file */
export function isHostFile(file) {
  return Boolean(file) && !file.startsWith(OUR_FOLDER) && !packageOf(file)
}

/**
 * A package may hold further manifests, as a collection of plugins does. Only its place in node_modules tells its root.
 * @param {string} folder
 * @returns {{name: string, folder: string} | undefined}
 */
function enclosing(folder) {
  const root = /^.*[\\/]node_modules[\\/](?:@[^\\/]+[\\/])?[^\\/]+/.exec(folder)?.[0] ?? folder
  const name = manifestIn(root).name
  if (name) return { name, folder: root }
  return dirname(folder) === folder ? undefined : enclosing(dirname(folder))
}

/** @param {string} folder */
export function manifestIn(folder) {
  const file = join(folder, 'package.json')
  try {
    return existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : {}
  } catch {
    return {}
  }
}

/**
 * Whether the user added this package, as opposed to one that a plugin depends on.
 * @param {string} name
 */
export function isInstalled(name) {
  return name in (manifestIn(PROFILE).dependencies ?? {})
}

/** @param {number} depth */
export function stack(depth) {
  const { stackTraceLimit } = Error
  Error.stackTraceLimit = depth
  const text = new Error().stack ?? ''
  Error.stackTraceLimit = stackTraceLimit
  return framesOf(text)
}

/** The nearest frame that is neither ours, nor Node's, nor the framework's. */
export function caller() {
  return stack(CALLER_FRAMES)
    .find(({ file }) => file && !file.startsWith(OUR_FOLDER) && !CORDIS_FILE.test(file) && !file.includes(CONNECTION))
}

/** The nearest frame of a plugin's code, or of a library that it uses. */
export function nearestForeignFrame() {
  return stack(DEEP_FRAMES).find(({ file }) => packageOf(file))
}

/** @type {WeakMap<object, string>} */
const rowPlugins = new WeakMap()

/**
 * @param {Host} fiber
 * @returns {Owner}
 */
export function ownerOfFiber(fiber) {
  const entry = fiber?.entry
  if (!entry) return { plugin: '', row: '' }
  if (!rowPlugins.has(entry)) rowPlugins.set(entry, pluginOfModule(String(entry.options.name)))
  return { plugin: rowPlugins.get(entry) ?? '', row: entry.options.id }
}

/** @param {string} specifier */
function pluginOfModule(specifier) {
  if (specifier.startsWith('file:')) return packageOf(fileURLToPath(specifier))?.name ?? ''
  if (isAbsolute(specifier)) return packageOf(specifier)?.name ?? ''
  const name = specifier.split('/').slice(0, specifier.startsWith('@') ? 2 : 1).join('/')
  return isInstalled(name) ? name : ''
}

/**
 * Who is registering something through `ctx`. An agent's context is the host's, whoever uses it.
 * @param {Host} ctx
 * @returns {Owner}
 */
export function ownerOf(ctx) {
  const owner = ownerOfFiber(ctx?.fiber)
  const plugin = owner.plugin ? '' : packageOf(caller()?.file ?? '')?.name
  return plugin ? { plugin, row: '' } : owner
}
