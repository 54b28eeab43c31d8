// What no RPC tells of the host's rows and of a session's tools.

/** @import { Host } from './types.d.ts' */

const PENDING = 0
const LOADING = 1
const ACTIVE = 2
const FAILED = 3
const SLOW_START_MS = 2000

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
      found.push({ row, waits_for: Object.keys(fiber.inject).filter((name) => fiber.ctx.get(name) === undefined) })
    }
  }
  return found
}

/**
 * Whether all of a package's rows run, with all their parts. The host's own list costs far more, as it reads manifests.
 * @param {{name: string}} question
 * @param {Host} ctx
 */
export function isRunning({ name }, ctx) {
  const own = [...ctx.get('loader').entries()].filter((entry) => `${entry.options.name}/`.startsWith(`${name}/`))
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
  const timer = setInterval(() => {
    const loading = [...fibers(ctx)].filter((fiber) => fiber.state === LOADING && fiber.entry?.fiber === fiber)
    const rows = loading.map(({ entry }) => `${entry.options.id} (${entry.options.name})`).join(', ')
    if (rows && rows !== told) console.error(`dsh-e2e: apply has not returned yet in row ${rows}`)
    told = rows
  }, SLOW_START_MS)
  timer.unref()
  return () => clearInterval(timer)
}
