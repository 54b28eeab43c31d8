// What one plugin holds in the host, for a look before and after it is switched off, or turn after turn.
import { setFlagsFromString } from 'node:v8'
import { runInNewContext } from 'node:vm'
import { contained } from './failures.mjs'
import { liveHandles } from './handles.mjs'
import { ownerOfFiber } from './owners.mjs'
import { registrations } from './registrations.mjs'
import { fibers } from './rows.mjs'

/** @import { Host, Registration } from './types.d.ts' */

// Only for these does the host's own list tell whether they are there now.
const LISTED = /^(tool|command|route|socket|provider|prompt section|prompt context)$/
/** @type {Set<Registration> | undefined} */
let atStart

function listed() {
  return [...registrations.values()].filter(({ kind, describe }) => LISTED.test(kind) && describe(undefined))
}

/** @param {Host} root */
export function watchStart(root) {
  root.on('session/created', contained(() => { atStart ??= new Set(listed()) }), { global: true })
}

/**
 * @param {{plugin: string}} question
 * @param {Host} ctx
 */
export function holdings({ plugin }, ctx) {
  const own = listed().filter((registration) => registration.plugin === plugin)
  /** @param {Registration} registration */
  const label = ({ kind, name }) => `${kind} ${name}`
  return {
    is_running: [...fibers(ctx)].some((fiber) => ownerOfFiber(fiber).plugin === plugin),
    listed: own.map(label),
    lasting: own.filter((registration) => atStart?.has(registration) ?? true).map(label),
    handles: liveHandles().filter((handle) => handle.package === plugin || handle.is_library),
  }
}

/** The bytes that are still in use after a full collection. */
export function memory() {
  setFlagsFromString('--expose-gc')
  const collect = runInNewContext('gc')
  // The second one frees the buffers whose wrappers the first one found dead.
  collect()
  collect({ type: 'minor' })
  const { heapUsed, external } = process.memoryUsage()
  return heapUsed + external
}
