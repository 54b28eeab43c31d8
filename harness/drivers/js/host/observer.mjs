// Our row in the host. It sees what plugins register, throw and log, and answers questions that no RPC does.
import { abandonCalls, pendingCalls } from './observer/calls.mjs'
import { startTracing, stopTracing } from './observer/caught.mjs'
import { keepCoverage, watchCoverage } from './observer/coverage.mjs'
import { fire, watchHandles } from './observer/handles.mjs'
import { holdings, memory, watchStart } from './observer/holdings.mjs'
import { defaultModel, events, inventory, models, skill } from './observer/inventory.mjs'
import { keepJournalsIn, toJson } from './observer/journal.mjs'
import { watchLogs } from './observer/logs.mjs'
import { watchRegistrations } from './observer/registrations.mjs'
import { isRunning, parts, registry, tellOfSlowRows } from './observer/rows.mjs'
import { locate } from './observer/source.mjs'
import { tick, watchTimers } from './observer/timers.mjs'
import { unfinished, watchWorkers } from './observer/unfinished.mjs'

/** @import { Host } from './observer/types.d.ts' */

/** @type {Record<string, (question: Host, ctx: Host) => unknown>} */
const ANSWERS = {
  isRunning, parts, registry, inventory, events, skill, models, defaultModel,
  tick, startTracing, stopTracing, holdings, fire, memory, unfinished,
  pending: pendingCalls,
  abandon: abandonCalls,
  coverage: keepCoverage,
  locate: ({ file, line, column }) => locate({ text: '', file, line: Number(line), column: Number(column) }),
}
let isWatching = false

/**
 * Rows start in no fixed order, so the patch calls this while the loader still reads them.
 * @param {Host} root
 * @param {string} evidence the folder for the journals
 */
export function watch(root, evidence) {
  if (isWatching) return
  isWatching = true
  keepJournalsIn(evidence)
  watchCoverage(`${evidence}/../coverage`)
  watchLogs(root)
  watchRegistrations(root)
  watchHandles(root)
  watchStart(root)
  watchTimers()
  watchWorkers()
}

/**
 * @param {Host} ctx
 * @param {{path: string}} config
 */
export function apply(ctx, { path }) {
  ctx.effect(() => tellOfSlowRows(ctx))
  ctx.inject(['webServer'], (/** @type {Host} */ inner) => {
    inner.effect(() => inner.webServer.register({
      kind: 'exact',
      path,
      /** @type {import('node:http').RequestListener} */
      async handler(request, response) {
        const { about = '', ...question } = Object.fromEntries(new URL(request.url ?? '', 'http://localhost').searchParams)
        response.end(toJson(await ANSWERS[about]?.(question, ctx)))
      },
    }))
  })
}
