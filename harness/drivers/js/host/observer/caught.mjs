// Only a debugger sees an error that the plugin catches itself. It is slow, so it runs only to find a known one's line.
import { Session } from 'node:inspector'
import { framesOf, packageOf } from './owners.mjs'
import { locate } from './source.mjs'

/** @type {Session | undefined} */
let session
/** @type {Map<string, object>} */
const places = new Map()

export function startTracing() {
  const tracer = new Session()
  tracer.connect()
  tracer.on('Debugger.paused', ({ params }) => {
    const stack = String(Reflect.get(params.data ?? {}, 'description'))
    const frame = framesOf(stack).find(({ file }) => packageOf(file))
    const error = stack.split('\n')[0] ?? ''
    if (frame && !places.has(error)) places.set(error, { id: 'caught', plugin: '', nature: 'mistake', error, ...locate(frame) })
    tracer.post('Debugger.resume')
  })
  tracer.post('Debugger.enable')
  tracer.post('Debugger.setPauseOnExceptions', { state: 'all' })
  session = tracer
  return null
}

/** Gives what plugins have thrown since the start. */
export function stopTracing() {
  session?.disconnect()
  const found = [...places.values()]
  places.clear()
  return found
}
