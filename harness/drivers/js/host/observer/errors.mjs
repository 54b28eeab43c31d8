// The facts of each error: who raised it, whose code it passed through, and what became of it. The judge weighs them.
import { isNativeError } from 'node:util/types'
import { noteTrouble } from './callbacks.mjs'
import { contained } from './failures.mjs'
import { append } from './journal.mjs'
import { CORDIS_FILE, framesOf, isHostFile, isInstalled, manifestIn, packageOf } from './owners.mjs'
import { locate } from './source.mjs'

/** @import { Frame, Registration } from './types.d.ts' */
/** @import { Callback } from './callbacks.mjs' */
/** @typedef {Error & {code?: unknown, path?: unknown}} Thrown */
/** @typedef {'escaped' | 'logged' | 'caught'} Fate */

export const ENGINE_CLASSES = ['TypeError', 'ReferenceError', 'RangeError', 'SyntaxError', 'URIError']
const MOST_PER_PLACE = 20

const enginePrototypes = ENGINE_CLASSES.map((name) => Reflect.get(globalThis, name).prototype)
const madeByHand = new WeakSet()
/** @type {WeakMap<object, Fate>} */
const fates = new WeakMap()
/** @type {Map<string, number>} */
const counts = new Map()
/** @type {Map<string, Frame>} Where the engine has raised an error in a plugin's code. */
export const sites = new Map()

/** @type {Callback | undefined} The listener that has just given nothing, where it was to pass a decision on. */
let emptyHanded

/** The engine makes its own errors without the global constructors, so whatever passes those was written by somebody. */
export function watchConstructors() {
  for (const name of ENGINE_CLASSES) {
    const Class = Reflect.get(globalThis, name)
    /** @param {Function} _target @param {unknown[]} args @param {Function} [subclass] */
    const construct = (_target, args, subclass = stand) => {
      const error = Reflect.construct(Class, args, subclass === stand ? Class : subclass)
      // For a subclass, V8 has already left out the frames up to its constructor.
      if (subclass === stand) Error.captureStackTrace(error, construct)
      madeByHand.add(error)
      return error
    }
    /** @param {Function} _target @param {unknown} _self @param {unknown[]} args */
    const apply = (_target, _self, args) => {
      const error = construct(Class, args)
      Error.captureStackTrace(error, apply)
      return error
    }
    /** @type {Function} */
    const stand = new Proxy(Class, { construct, apply })
    Class.prototype.constructor = stand
    Reflect.set(globalThis, name, stand)
  }
}

/** The host ends at either of these, so each is noted before its own listener has it. */
export function watchCrashes() {
  process.emit = new Proxy(process.emit, {
    apply(emit, self, args) {
      if (args[0] === 'uncaughtExceptionMonitor' || args[0] === 'unhandledRejection') noteError(args[1], 'logged')
      return Reflect.apply(emit, self, args)
    },
  })
}

/**
 * Whoever awaits the listener may stumble now, with a stack that holds nothing of the plugin.
 * @param {Callback} callback
 */
export function expectSlip(callback) {
  // An outer listener that only passes this on is not the cause.
  emptyHanded ??= callback
  setImmediate(() => { emptyHanded = undefined })
}

/**
 * Whether this is what came of a listener that gave nothing. If so, it is noted as that listener's.
 * @param {Thrown} error
 * @param {Frame[]} frames
 */
function noteSlip(error, [top]) {
  if (!emptyHanded || error.name !== 'TypeError' || !top?.file || !isRaisedByEngine(error)) return false
  const { registration: { plugin, kind, name }, frame } = emptyHanded
  if (packageOf(top.file)?.name === plugin) return false
  emptyHanded = undefined
  fates.set(error, 'escaped')
  const facts = { plugin, kind, name, fate: 'escaped', raiser: 'engine', gave_nothing: true, error: String(error) }
  append('plugin-errors', { ...facts, ...(frame && locate(frame)) })
  return true
}

/** @param {Error} error */
export function isRaisedByEngine(error) {
  return enginePrototypes.includes(Object.getPrototypeOf(error)) && !madeByHand.has(error)
}

/**
 * @param {Thrown} error
 * @param {Frame[]} frames
 */
function raiserOf(error, [top]) {
  if (madeByHand.has(error) || !top) return 'hand'
  if (top.text.includes('node:') && !top.file) return 'node'
  if (!isRaisedByEngine(error)) return 'hand'
  if (top.file) return 'engine'
  // Code that was made from text may well be made from ours.
  return /\b(eval|evalmachine)\b/.test(top.text) ? 'evaluated' : 'builtin'
}

/**
 * What the plugin misses that it should have shipped, or made itself.
 * @param {Thrown} error
 * @param {Frame[]} frames
 * @param {string} folder
 */
function lackOf(error, frames, folder) {
  if (error.code === 'ENOENT') {
    const path = String(error.path)
    const writes = frames.some(({ file, text }) => !file && /\b(write|append)File(Sync)?\b/.test(text))
    if (path.startsWith(folder)) return 'file'
    return writes && path.startsWith(process.env.DSH_HOME ?? folder) ? 'folder' : ''
  }
  const name = /^Cannot find (?:module|package) '(.+?)'/.exec(error.message)?.[1]
  if (!name || !/MODULE_NOT_FOUND$/.test(String(error.code))) return ''
  const manifest = manifestIn(folder)
  const optional = Object.keys({ ...manifest.optionalDependencies, ...manifest.peerDependencies })
  return optional.some((other) => name === other || name.startsWith(`${other}/`)) ? '' : 'module'
}

/**
 * The plugin's nearest frame. It has no part in what fails behind a listener's `next()`, or in what the host handles
 * itself while the plugin merely stands further down the stack.
 * @param {Frame[]} frames
 * @param {Registration} [escapedFrom]
 */
function pluginFrame(frames, escapedFrom) {
  const foreign = frames.filter(({ file }) => packageOf(file))
  const frame = foreign.find(({ file }) => isInstalled(packageOf(file)?.name ?? '')) ?? foreign[0]
  if (!frame) return undefined
  const above = frames.slice(0, frames.indexOf(frame)).filter(({ file }) => isHostFile(file))
  if (above.length === 0) return frame
  if (!escapedFrom) return above.every(({ file }) => CORDIS_FILE.test(file)) ? frame : undefined
  const isPassedOn = escapedFrom.kind === 'hook' && frame.text.startsWith('at async ')
  return isPassedOn || above.some(({ text }) => /^at (async )?next \(/.test(text)) ? undefined : frame
}

/**
 * Whose code stands at the top of the stack.
 * @param {Frame[]} frames
 * @param {Frame | undefined} frame
 * @param {string | undefined} source the frame's file by the source map, which names the libraries in a bundle
 */
function throwerOf(frames, frame, source) {
  if (!frame) return frames.some(({ file }) => isHostFile(file)) ? 'host' : 'plugin'
  const nearest = packageOf(frames.find(({ file }) => packageOf(file))?.file ?? '')
  return isInstalled(nearest?.name ?? '') && !source?.includes('node_modules/') ? 'plugin' : 'library'
}

/**
 * @param {unknown} thrown
 * @param {Fate} fate
 * @param {Registration} [registration] what was running, if the error escaped from it
 */
function writeError(thrown, fate, registration) {
  if (!isNativeError(thrown) || (fates.has(thrown) && (fate === 'caught' || fates.get(thrown) !== 'caught'))) return
  const error = /** @type {Thrown} */ (thrown)
  const frames = framesOf(String(error.stack))
  if (noteSlip(error, frames)) return
  const frame = pluginFrame(frames, registration)
  const owner = packageOf(frame?.file ?? '')
  // A failed import has only Node's frames, but names who asked for it.
  const importer = packageOf(/ imported from (.+)$/m.exec(error.message)?.[1] ?? '')
  const isHosts = !owner && (!registration || (registration.kind === 'hook' && !importer))
  // The host makes a mistake for a plugin that gives it a wrong value, and has caught that by the time that it logs it.
  if (isHosts && fate !== 'caught') return
  fates.set(error, fate)
  const place = frame && locate(frame)
  const site = frame ? `${place?.file}:${frame.line}:${frame.column}` : ''
  if (registration && frame) noteTrouble(registration.plugin, String(error), frame)
  const raiser = raiserOf(error, frames)
  if (frame && raiser !== 'hand') sites.set(site, frame)
  const key = `${site || frames[0]?.text} ${error.name} ${fate}`
  counts.set(key, (counts.get(key) ?? 0) + 1)
  if ((counts.get(key) ?? 0) > MOST_PER_PLACE) return
  const author = owner && isInstalled(owner.name) ? owner.name : registration?.plugin
  append('plugin-errors', {
    plugin: author ?? owner?.name ?? '',
    ...(registration && { kind: registration.kind, name: registration.label, has_caller: registration.isCalled }),
    fate,
    raiser,
    builtin: raiser === 'builtin' ? /^at (?:new |async )?(\S+)/.exec(frames[0]?.text ?? '')?.[1] : '',
    thrower: throwerOf(frames, frame, place?.file),
    lacks: (owner ?? importer) ? lackOf(error, frames, (owner ?? importer)?.folder ?? '') : '',
    error: `${error.name}: ${error.message}`.slice(0, 2000),
    error_code: typeof error.code === 'string' ? error.code : '',
    site,
    ...place,
  })
  if (fate !== 'caught') writeError(error.cause, fate, registration)
}

export const noteError = contained(writeError)

/** The limit on each place is against loops, and must not hide an error from a later call. */
export function countAnew() {
  counts.clear()
}
