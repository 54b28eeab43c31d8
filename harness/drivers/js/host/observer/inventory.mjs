// What the plugins contribute now, as one session sees it.
import { join } from 'node:path'
import { contained } from './failures.mjs'
import { ownerOfService } from './gateway.mjs'
import { ownerOfFiber, packageOf } from './owners.mjs'
import { registrations } from './registrations.mjs'
import { fibers } from './rows.mjs'

/** @import { Host } from './types.d.ts' */

// The effects that stand for something with an entry of its own, or for no contribution at all.
const LISTED_OTHERWISE = /^(ctx|tools|commands|skills|systemPrompt|subagents|sessionProjections|web)\.|^llm\.registerAdapter/

/**
 * @param {Host} ctx
 * @param {Host} agent
 */
async function skills(ctx, agent) {
  const listed = await ctx.get('skills')?.list({ scope: agent, cwd: agent?.session.header.cwd }) ?? []
  return listed.flatMap((/** @type {Host} */ { name, provider, resourceBase }) => {
    const registered = [...registrations.values()].find((other) => (
      (other.kind === 'skill' && other.name === name) || (other.kind === 'skill provider' && other.name === provider)
    ))
    // A plugin may hand a folder of its own to the host's provider.
    const shipper = resourceBase?.path?.includes('node_modules') ? packageOf(join(resourceBase.path, 'SKILL.md')) : undefined
    const owner = { plugin: registered?.plugin || shipper?.name || '', row: registered?.row ?? '' }
    return [{ ...owner, kind: 'skill', name }]
  })
}

/** @param {Host} ctx */
function remoteMethods(ctx) {
  const gateway = ctx.get('typertGateway')
  const declared = ctx.get('typert')?.local.list().map((/** @type {Host} */ { namespace, method }) => `${namespace}/${method}`)
  return [...new Set([...declared ?? [], ...gateway?.collectSrcClaims?.() ?? []])].flatMap((name) => {
    try {
      const { service, parameters, mode, invocation } = gateway.resolveDescriptor(...name.split('/'), name)
      const owner = ownerOfService(ctx, service)
      if (!owner.plugin) return []
      const all = invocation.wire ? [...parameters, invocation] : parameters
      const properties = Object.fromEntries(all.map((/** @type {Host} */ { wire, codec }) => [wire, schemaOf(codec)]))
      const required = all.filter((/** @type {Host} */ one) => !one.acceptsUndefined).map((/** @type {Host} */ one) => one.wire)
      return [{ ...owner, kind: mode ? 'stream' : 'rpc', name, schema: { type: 'object', properties, required } }]
    } catch {
      return []
    }
  })
}

/** @param {Host} codec */
function schemaOf(codec) {
  try {
    return codec.jsonSchema ?? (codec.create?.() ?? codec.schema)?.toJSONSchema?.() ?? {}
  } catch {
    return {}
  }
}

/** @param {Host} ctx */
function* others(ctx) {
  for (const fiber of fibers(ctx)) {
    const owner = ownerOfFiber(fiber)
    if (!owner.plugin) continue
    for (const { label } of fiber.getEffects()) {
      const service = /^ctx\.provide\("(.*)"\)$/.exec(label)?.[1]
      if (service) yield { ...owner, kind: 'service', name: service }
      else if (/^\w+\.\w+\(.*\)$/.test(label) && !LISTED_OTHERWISE.test(label)) yield { ...owner, kind: 'other', name: label }
    }
  }
}

/**
 * @param {{session?: string}} question
 * @param {Host} ctx
 */
export async function inventory({ session }, ctx) {
  const agent = session ? ctx.get('agents').get(session) : undefined
  const listed = await skills(ctx, agent).catch(() => [])
  const registered = [...registrations.values()].flatMap(({ describe, isCalled, ...registration }) => {
    const details = contained(describe)(agent)
    return details ? [{ ...registration, ...details }] : []
  })
  return [...registered, ...listed, ...remoteMethods(ctx), ...others(ctx)].map((each) => ({ label: each.name, ...each }))
}
