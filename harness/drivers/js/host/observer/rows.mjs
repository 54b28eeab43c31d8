// What no RPC tells of the host's rows and of a session's tools.
import { contained } from './failures.mjs'
import { DEEP_FRAMES, framesOf, packageOf } from './owners.mjs'
import { locate } from './source.mjs'

/** @import { Host } from './types.d.ts' */

const PENDING = 0
export const LOADING = 1
const ACTIVE = 2
const FAILED = 3
const SLOW_START_MS = 2000
/** @type {WeakMap<object, Error>} Where each fiber was made. The host makes many, so a stack is read only on demand. */
const origins = new WeakMap()
/** @type {Map<string, Function>} The function that each row applies, which a row that is off no longer tells. */
const applied = new Map()

/** @param {Host} root */
export function watchFibers(root) {
  root.on('internal/plugin', (/** @type {Host} */ fiber) => {
    if (origins.has(fiber)) return
    const { stackTraceLimit } = Error
    Error.stackTraceLimit = DEEP_FRAMES
    origins.set(fiber, new Error())
    Error.stackTraceLimit = stackTraceLimit
  }, { global: true })
}

/** @param {Host} fiber */
function originOf(fiber) {
  const frame = framesOf(String(origins.get(fiber)?.stack)).find(({ file }) => packageOf(file))
  return frame && locate(frame)
}

/** @param {Host} ctx */
export function* fibers(ctx) {
  for (const runtime of ctx.registry.values()) yield* runtime.fibers
}

/** @param {Host} error */
function innermost(error) {
  const seen = new Set()
  while (error?.cause !== undefined && !seen.has(error)) {
    seen.add(error)
    error = error.cause
  }
  return String(error)
}

/**
 * A row stays active when something that it started with ctx.plugin or ctx.inject fails.
 * @param {object} _question
 * @param {Host} ctx
 */
export async function parts(_question, ctx) {
  const found = []
  for (const fiber of [...fibers(ctx)]) {
    if (!fiber.entry || fiber.parent.fiber.entry !== fiber.entry) continue
    const row = fiber.entry.options.id
    if (fiber.state === FAILED) found.push({ row, error: await fiber.await().then(() => '', innermost) })
    if (fiber.state === PENDING) {
      const lacking = Object.keys(fiber.inject).filter((name) => fiber.ctx.get(name) === undefined)
      found.push({ row, waits_for: lacking, ...originOf(fiber) })
    }
  }
  return found
}

/**
 * What runs a row's code now: the row itself, or a part of another. To be asked once while the row is on.
 * @param {{row: string}} question
 * @param {Host} ctx
 */
export function runnersOf({ row }, ctx) {
  const live = [...fibers(ctx)].filter((fiber) => fiber.state === ACTIVE)
  const isRow = (/** @type {Host} */ fiber) => fiber.entry && fiber.parent.fiber.entry !== fiber.entry
  const own = live.find((fiber) => isRow(fiber) && fiber.entry.options.id === row)
  if (own) applied.set(row, own.runtime.callback)
  // Another row may have the same module, with a config and a switch of its own.
  const runners = live.filter((fiber) => fiber === own || (!isRow(fiber) && fiber.runtime.callback === applied.get(row)))
  return runners.map((fiber) => ({ row: fiber.entry?.options.id ?? '', ...originOf(fiber) }))
}

/**
 * Whether all of a package's rows run, with all their parts. The host's own list costs far more, as it reads manifests.
 * @param {{name: string, excused?: string[]}} question
 * @param {Host} ctx
 */
export function isRunning({ name, excused = [] }, ctx) {
  const watched = [...ctx.get('loader').entries()].filter((entry) => !excused.includes(entry.options.id))
  const own = watched.filter((entry) => `${entry.options.name}/`.startsWith(`${name}/`))
  const hasFailed = [...fibers(ctx)].some((fiber) => fiber.state === FAILED && own.includes(fiber.entry))
  return !hasFailed && own.every((entry) => entry.disabled || entry.fiber?.state === ACTIVE)
}

/**
 * @param {{session?: string}} question
 * @param {Host} ctx
 */
export function registry({ session }, ctx) {
  const tools = ctx.get('tools')
  const agent = session ? ctx.get('agents').get(session) : undefined
  if (session && !agent) return null
  /** @type {(scope?: Host) => string[]} */
  const names = (scope) => tools.schemas(scope).map((/** @type {Host} */ { name }) => name)
  /** @param {string} name */
  const isHidden = (name) => ![undefined, tools.get(name)].includes(tools.get(name, agent))
  return { visible: names(agent), hidden: names().filter(isHidden) }
}

/**
 * While an apply does not return, the host prints nothing at all.
 * @param {Host} ctx
 */
export function tellOfSlowRows(ctx) {
  let told = ''
  const timer = setInterval(contained(() => {
    const loading = [...fibers(ctx)].filter((fiber) => fiber.state === LOADING && fiber.entry?.fiber === fiber)
    const rows = loading.map(({ entry }) => `${entry.options.id} (${entry.options.name})`).join(', ')
    if (rows && rows !== told) console.error(`dsh-e2e: apply has not returned yet in row ${rows}`)
    told = rows
  }), SLOW_START_MS)
  timer.unref()
  return () => clearInterval(timer)
}
