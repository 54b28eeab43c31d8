// Our row in the host. It sees what plugins register, throw and log, and answers questions that no RPC does.
import { json } from 'node:stream/consumers'
import { callbacks } from './observer/callbacks.mjs'
import { abandonCalls, pendingCalls, takeReturned } from './observer/calls.mjs'
import { watchCaught } from './observer/caught.mjs'
import { entered, watchCoverage } from './observer/coverage.mjs'
import { countAnew, watchConstructors, watchCrashes } from './observer/errors.mjs'
import { contained } from './observer/failures.mjs'
import { fire, watchHandles, watchScopes } from './observer/handles.mjs'
import { holdings, memory, watchStart } from './observer/holdings.mjs'
import { inventory } from './observer/inventory.mjs'
import { cancelInvoked, configs, configure, defaultModel, invoke, models, skill } from './observer/invoking.mjs'
import { keepJournalsIn, toJson } from './observer/journal.mjs'
import { catalogue, watchEvents } from './observer/listeners.mjs'
import { watchLogs } from './observer/logs.mjs'
import { needs } from './observer/needs.mjs'
import { filesRead, homeReads, watchReads } from './observer/reads.mjs'
import { watchListeners, watchRegistrations } from './observer/registrations.mjs'
import { isRunning, parts, registry, runnersOf, tellOfSlowRows, watchFibers } from './observer/rows.mjs'
import { locate } from './observer/source.mjs'
import { boot, watchBoot } from './observer/start.mjs'
import { tick, watchTimers } from './observer/timers.mjs'
import { startTrace, stopTrace, watchParsers } from './observer/tracing.mjs'
import { unfinished, watchWorkers } from './observer/unfinished.mjs'

/** @import { Host } from './observer/types.d.ts' */

/** @type {Record<string, (question: Host, ctx: Host) => unknown>} */
const ANSWERS = {
  isRunning, parts, registry, inventory, catalogue, skill, models, defaultModel,
  invoke, cancelInvoked, configs, configure, startTrace, stopTrace, filesRead, entered,
  tick, holdings, fire, memory, unfinished, callbacks, homeReads, runnersOf, boot, needs,
  pending: pendingCalls,
  abandon: abandonCalls,
  afterCall(question) {
    countAnew()
    Reflect.get(globalThis, Symbol.for('dsh-e2e.endCall'))?.()
    return { entered: entered(question), returned: takeReturned() }
  },
  locate: ({ file, line, column }) => locate({ text: '', file, line: Number(line), column: Number(column) }),
}
/** @type {((root: Host) => void)[]} Each starts even if another cannot. */
const WATCHERS = [
  watchConstructors, watchCrashes, watchParsers, watchReads, watchLogs, watchEvents, watchFibers, watchBoot,
  watchRegistrations, watchListeners, watchHandles, watchScopes, watchStart, watchTimers, watchWorkers,
]
// A host that has the root context under this key throws when `ctx.root` is read.
const ROOT = Symbol.for('cordis.root')
let isWatching = false

/**
 * Rows start in no fixed order, so the patch calls this while the loader still reads them.
 * @param {Host} ctx
 * @param {string} evidence the folder for the journals
 */
export function watch(ctx, evidence) {
  if (isWatching) return
  isWatching = true
  keepJournalsIn(evidence)
  contained(watchCoverage)(`${evidence}/../coverage`)
  const root = contained(() => ctx[ROOT] ?? ctx.root)()
  for (const start of WATCHERS) contained(start)(root)
}

/**
 * @param {Host} ctx
 * @param {{path: string, key: string}} config The key keeps out every page and program but ours, as the answers act in the host.
 */
export function apply(ctx, { path, key }) {
  /** @type {import('node:http').RequestListener} */
  async function handler(request, response) {
    if (request.headers['x-dsh-e2e-key'] !== key) return void response.writeHead(403).end()
    try {
      const { about = '', ...question } = /** @type {Host} */ (await json(request))
      response.end(toJson(await ANSWERS[about]?.(question, ctx)))
    } catch (error) {
      response.writeHead(500).end(String(error))
    }
  }
  const serve = contained((/** @type {Host} */ inner) => {
    inner.effect(() => inner.webServer.register({ kind: 'exact', path, handler }))
  })
  contained(() => ctx.effect(() => tellOfSlowRows(ctx)))()
  contained(watchCaught)()
  contained(() => ctx.inject(['webServer'], serve))()
}
