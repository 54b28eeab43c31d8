// Tell a plugin's mistakes from its refusals. A class does not, since authors throw TypeError by hand.
import { isNativeError } from 'node:util/types'
import { append } from './journal.mjs'
import { CORDIS_FILE, framesOf, isHostFile, isInstalled, manifestIn, packageOf } from './owners.mjs'
import { codeAt, locate } from './source.mjs'

/** @import { Frame, Registration } from './types.d.ts' */
/** @typedef {Error & {code?: unknown, path?: unknown}} Thrown */

const MISUSE_OF_NODE = /^ERR_(INVALID_ARG_TYPE|INVALID_THIS|INVALID_CHAR|MISSING_ARGS|UNKNOWN_ENCODING|REQUIRE_ESM|HTTP_HEADERS_SENT|HTTP_INVALID_(HEADER_VALUE|STATUS_CODE)|STREAM_WRITE_AFTER_END|UNSUPPORTED_(DIR_IMPORT|ESM_URL_SCHEME)|PACKAGE_PATH_NOT_EXPORTED)$/
const ALWAYS_A_MISTAKE = /^cannot (get|set) property ".*" without (inject|provide)$|^Maximum call stack size exceeded$|^"(undefined|\[object \w+\])" is not valid JSON$|does not provide an export named/
const MOST_PER_PLACE = 100
const seen = new WeakSet()
/** @type {Map<string, number>} */
const counts = new Map()
let serial = 0

/**
 * The engine points at the `new` of an error made by hand, and at the failing expression of one of its own.
 * @param {Thrown} error
 * @param {Frame} top
 */
function isMadeByHand(error, top) {
  if (!top.file) return false
  return /^(new\b|(Type|Range|Syntax|Reference|URI)Error\()/.test(codeAt(top)) && !/is not a constructor$/.test(error.message)
}

/**
 * Whether the plugin misses a file that it should have shipped or a folder that it should have made.
 * @param {Thrown} error
 * @param {Frame[]} frames
 * @param {string} folder
 */
function missesOwnFile(error, frames, folder) {
  if (error.code === 'ENOENT') {
    const path = String(error.path)
    const writes = frames.some(({ file, text }) => !file && /\b(write|append)File(Sync)?\b/.test(text))
    return path.startsWith(folder) || (writes && path.startsWith(process.env.DSH_HOME ?? folder))
  }
  const name = /^Cannot find (?:module|package) '(.+?)'/.exec(error.message)?.[1]
  if (!name || !/MODULE_NOT_FOUND$/.test(String(error.code))) return false
  const manifest = manifestIn(folder)
  const optional = Object.keys({ ...manifest.optionalDependencies, ...manifest.peerDependencies })
  return !optional.some((other) => name === other || name.startsWith(`${other}/`))
}

/**
 * `mistake` is wrong whatever the input, `file` is a missing file of its own, `value` is a value that something
 * else refused, and `deliberate` is the rest.
 * @param {Thrown} error
 * @param {Frame[]} frames
 * @param {string} folder
 */
function natureOf(error, frames, folder) {
  const top = frames[0]
  if (MISUSE_OF_NODE.test(String(error.code)) || ALWAYS_A_MISTAKE.test(error.message)) return 'mistake'
  if (folder && missesOwnFile(error, frames, folder)) return 'file'
  if (!top || ![TypeError, ReferenceError, RangeError, SyntaxError, URIError].some((type) => error.constructor === type)) {
    return 'deliberate'
  }
  // Such as the TypeError of a fetch that failed.
  if (top.text.includes('node:') || error.cause !== undefined) return 'deliberate'
  if (isMadeByHand(error, top)) return 'deliberate'
  return error instanceof TypeError || error instanceof ReferenceError ? 'mistake' : 'value'
}

/**
 * The plugin's nearest frame. It has no part in what fails behind a listener's `next()`, or in what the host handles
 * itself while the plugin merely stands further down the stack.
 * @param {Frame[]} frames
 * @param {Registration} [escapedFrom]
 */
function blamedFrame(frames, escapedFrom) {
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
 * @param {unknown} thrown
 * @param {Registration} [registration] what was running, if the error escaped from it
 */
export function noteError(thrown, registration) {
  if (!isNativeError(thrown) || seen.has(thrown)) return
  const error = /** @type {Thrown} */ (thrown)
  const frames = framesOf(String(error.stack))
  const frame = blamedFrame(frames, registration)
  const owner = packageOf(frame?.file ?? '')
  // A failed import has only Node's frames, but names who asked for it.
  const importer = packageOf(/ imported from (.+)$/m.exec(error.message)?.[1] ?? '')
  if (!owner && (!registration || (registration.kind === 'hook' && !importer))) return
  seen.add(error)
  const place = frame && locate(frame)
  let nature = natureOf(error, frames, (owner ?? importer)?.folder ?? '')
  // With no frame of the plugin's, it is the host that slipped.
  if (nature === 'mistake' && !owner && frames.some(({ file }) => isHostFile(file))) nature = 'deliberate'
  // A library may stumble over input that it should have refused, such as a file of another format.
  const thrower = packageOf(frames.find(({ file }) => packageOf(file))?.file ?? '')
  const isInLibrary = thrower && !isInstalled(thrower.name)
  if (nature === 'mistake' && (isInLibrary || place?.file.includes('node_modules/'))) nature = 'value'
  record({
    plugin: registration?.plugin ?? owner?.name ?? '',
    kind: registration?.kind,
    name: registration?.name,
    nature,
    error: `${error.name}: ${error.message}`,
    ...place,
  })
  noteError(error.cause, registration)
}

/**
 * @param {{plugin: string, nature: string, error: string, kind?: string, name?: string, file?: string, line?: number}} facts
 */
export function record(facts) {
  const place = `${facts.file}:${facts.line} ${facts.nature}`
  counts.set(place, (counts.get(place) ?? 0) + 1)
  if ((counts.get(place) ?? 0) > MOST_PER_PLACE) return
  serial += 1
  append('plugin-errors', { id: `${process.pid}-${serial}`, ...facts, error: facts.error.slice(0, 2000) })
}
