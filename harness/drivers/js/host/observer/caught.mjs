// Only a debugger sees an error that a plugin catches itself, and then passes on as mere text.
import { Session, url } from 'node:inspector'
import { isNativeError } from 'node:util/types'
import { ENGINE_CLASSES, isRaisedByEngine, noteError } from './errors.mjs'
import { CORDIS_FILE } from './owners.mjs'

const SINK = 'dsh-e2e.caught'
const HAND_OVER = `function (isFrameworks) { globalThis[Symbol.for('${SINK}')](this, isFrameworks) }`
// A pause takes a millisecond, and some code throws in a tight loop.
const MOST_PAUSES = 300
const REST_MS = 1000
const MOST_KEPT = 50

/** @type {Error[]} */
const recent = []
/** @type {string[]} The messages of the latest errors of any class. */
const messages = []
/** @type {Session | undefined} */
let session
let pauses = 0
let restsUntil = 0
let isResting = false

/**
 * @param {unknown} error
 * @param {boolean} isFrameworks Cordis throws a plain Error when it is used wrongly
 */
function keep(error, isFrameworks) {
  // Node's own errors for a wrong argument have a code.
  if (!isNativeError(error) || recent.includes(error) || !(isFrameworks || isRaisedByEngine(error) || 'code' in error)) return
  recent.push(error)
  if (recent.length > MOST_KEPT) recent.shift()
  noteError(error, 'caught')
}

/** @param {'all' | 'none'} state */
function pauseOn(state) {
  session?.post('Debugger.setPauseOnExceptions', { state })
}

function restIfBusy() {
  const now = Date.now()
  pauses = now > restsUntil ? 1 : pauses + 1
  if (pauses === 1) restsUntil = now + REST_MS
  if (pauses !== MOST_PAUSES) return
  isResting = true
  pauseOn('none')
  setTimeout(endRest, REST_MS).unref()
}

/** What we ask of the host next is to be seen, whatever has thrown so often before. */
export function endRest() {
  if (isResting) pauseOn('all')
  isResting = false
  restsUntil = 0
}

/**
 * For work of the host's own that throws a thousand times, each of which would be a pause.
 * @template T
 * @param {() => Promise<T>} work
 */
export async function withoutPauses(work) {
  pauseOn('none')
  try {
    return await work()
  } finally {
    pauseOn('all')
  }
}

/** An author's own debugger would stop at each of our pauses, so it takes the place of ours. */
export function watchCaught() {
  if (session || url()) return
  Reflect.set(globalThis, Symbol.for(SINK), keep)
  const own = new Session()
  own.connect()
  const frameworkScripts = new Set()
  own.on('Debugger.scriptParsed', ({ params }) => CORDIS_FILE.test(params.url) && frameworkScripts.add(params.scriptId))
  own.on('Debugger.paused', ({ params }) => {
    if (url()) return own.disconnect()
    const { className, objectId, description } = /** @type {Record<string, string | undefined>} */ (params.data ?? {})
    messages.push(/^.*?: (.+)/.exec(description ?? '')?.[1] ?? '')
    if (messages.length > MOST_KEPT) messages.shift()
    // It also throws again what a plugin's `apply` has thrown, but not in the trap for a property.
    const [top] = params.callFrames
    const isFrameworks = frameworkScripts.has(top?.location.scriptId) && ['get', 'set'].includes(top?.functionName ?? '')
    if (objectId && (isFrameworks || ENGINE_CLASSES.includes(className ?? ''))) {
      const call = { objectId, functionDeclaration: HAND_OVER, arguments: [{ value: isFrameworks }] }
      own.post('Runtime.callFunctionOn', { ...call, silent: true })
    }
    restIfBusy()
    own.post('Debugger.resume')
  })
  own.post('Debugger.enable', { maxScriptsCacheSize: 0 })
  session = own
  pauseOn('all')
}

/**
 * The errors that were caught of late, and whose message stands in this text.
 * @param {string} text
 */
export function quotedIn(text) {
  return recent.filter(({ message }) => message && text.includes(message))
}

/** @param {string} text */
export const quotesAnError = (text) => messages.some((message) => message && text.includes(message))
