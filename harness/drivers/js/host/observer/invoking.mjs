// Use what a plugin has registered, through the host's own services, where no RPC does that.
import { randomUUID } from 'node:crypto'
import { ownerOfFiber } from './owners.mjs'
import { fibers } from './rows.mjs'

/** @import { Host } from './types.d.ts' */

/** @type {Set<AbortController>} */
const underWay = new Set()

/** @param {Host} ctx @param {string} session */
const agentOf = (ctx, session) => ctx.get('agents').get(session)

let approvals = 0
const counting = new WeakSet()

/** Outside a turn the host refuses an approval before it sends any event. Gives the count so far. @param {Host} ctx */
function countApprovals(ctx) {
  const prototype = Object.getPrototypeOf(ctx.get('approval') ?? {})
  if (typeof prototype.request === 'function' && !counting.has(prototype)) {
    counting.add(prototype)
    prototype.request = new Proxy(prototype.request, {
      apply(request, self, args) {
        approvals++
        return Reflect.apply(request, self, args)
      },
    })
  }
  return approvals
}

/**
 * A tool's whole way through the host, with its hooks and checks, but without the turn that would take fifty times as long.
 * @param {{session: string, name: string, arguments: object}} question
 * @param {Host} ctx
 */
export async function invoke({ session, name, arguments: given }, ctx) {
  const controller = new AbortController()
  underWay.add(controller)
  const asked = countApprovals(ctx)
  try {
    const call = { callId: `call_${randomUUID()}`, name, arguments: given, agent: agentOf(ctx, session), signal: controller.signal }
    const { isError, content, error } = await ctx.get('tools').execute(call)
    const text = (content ?? []).map((/** @type {Host} */ block) => block.text ?? '').join('\n')
    return { is_error: Boolean(isError), error_code: error?.info?.code ?? error?.code ?? '', text, is_well_formed: text.isWellFormed(), needs_turn: approvals > asked }
  } finally {
    underWay.delete(controller)
  }
}

export function cancelInvoked() {
  for (const controller of underWay) controller.abort()
  return null
}

/**
 * A skill's body, as the host would load it for a user who types its name.
 * @param {{session: string, name: string}} question
 * @param {Host} ctx
 */
export async function skill({ session, name }, ctx) {
  const agent = agentOf(ctx, session)
  return ctx.get('skills').get(name, { scope: agent, cwd: agent?.session.header.cwd }).then(
    (/** @type {Host} */ loaded) => ({ text: loaded?.content ?? '' }),
    (/** @type {unknown} */ error) => ({ text: '', error: String(error) }),
  )
}

/**
 * @param {{name: string}} question
 * @param {Host} ctx
 */
export async function models({ name }, ctx) {
  const listed = await ctx.get('llm').listModels(name).catch(() => [])
  return listed.map((/** @type {Host} */ model) => model.id)
}

/**
 * @param {object} _question
 * @param {Host} ctx
 */
export function defaultModel(_question, ctx) {
  return ctx.get('agentDefaultModel')?.currentSelection() ?? null
}

/** @param {Host} ctx @param {string} plugin */
function rowsOf(ctx, plugin) {
  return [...fibers(ctx)].filter((fiber) => fiber.entry?.fiber === fiber && ownerOfFiber(fiber).plugin === plugin)
}

/**
 * The schema and the config of each of a plugin's rows, also of the fields that no settings page shows.
 * @param {{plugin: string}} question
 * @param {Host} ctx
 */
export function configs({ plugin }, ctx) {
  return rowsOf(ctx, plugin).map(({ entry, runtime }) => ({
    row: entry.options.id,
    schema: runtime?.Config?.uid === undefined ? null : runtime.Config.toJSON(),
    config: entry.options.config ?? {},
  }))
}

/**
 * Give a row another config, as an edit of the patch does, but in memory alone. Gives why it did not start, if it did not.
 * @param {{row: string, config: object, anew?: boolean}} question With `anew`, it starts again even with the same config.
 * @param {Host} ctx
 */
export async function configure({ row, config, anew }, ctx) {
  const entry = [...ctx.get('loader').entries()].find((each) => each.options.id === row)
  try {
    if (anew) {
      const { fiber } = entry
      await entry.update({ disabled: true })
      await fiber?.await().catch(() => {})
    }
    await entry.update(anew ? { config, disabled: null } : { config })
    await entry.fiber.await()
    return ''
  } catch (error) {
    return String(error)
  }
}
