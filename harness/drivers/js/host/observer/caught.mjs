// Only a debugger sees an error that a plugin catches itself, and then passes on as mere text.
import { Session, url } from 'node:inspector'
import { isNativeError } from 'node:util/types'
import { ENGINE_CLASSES, isRaisedByEngine, noteError } from './errors.mjs'

const SINK = 'dsh-e2e.caught'
const HAND_OVER = `function () { globalThis[Symbol.for('${SINK}')](this) }`
// A pause takes a millisecond, and some code throws in a tight loop.
const MOST_PAUSES = 300
const REST_MS = 1000
const MOST_KEPT = 50

/** @type {Error[]} */
const recent = []
/** @type {Session | undefined} */
let session
let pauses = 0
let restsUntil = 0

/** @param {unknown} error */
function keep(error) {
  // Node's own errors for a wrong argument have a code.
  if (!isNativeError(error) || recent.includes(error) || !(isRaisedByEngine(error) || 'code' in error)) return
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
  pauseOn('none')
  setTimeout(() => pauseOn('all'), REST_MS).unref()
}

/** An author's own debugger would stop at each of our pauses, so it takes the place of ours. */
export function watchCaught() {
  if (session || url()) return
  Reflect.set(globalThis, Symbol.for(SINK), keep)
  const own = new Session()
  own.connect()
  own.on('Debugger.paused', ({ params }) => {
    if (url()) return own.disconnect()
    const { className, objectId } = /** @type {{className?: string, objectId?: string}} */ (params.data ?? {})
    if (objectId && ENGINE_CLASSES.includes(className ?? '')) {
      own.post('Runtime.callFunctionOn', { objectId, functionDeclaration: HAND_OVER, silent: true })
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
