// Which plugin does not start without which.
import { ownerOfFiber } from './owners.mjs'
import { fibers } from './rows.mjs'

/** @import { Host } from './types.d.ts' */

/**
 * Each service that a plugin's row injects, and the plugin that provides it: '' for the host, and null for nobody.
 * @param {object} _question
 * @param {Host} ctx
 */
export function needs(_question, ctx) {
  const rows = [...fibers(ctx)].filter((fiber) => fiber.entry && fiber.parent.fiber.entry !== fiber.entry)
  return rows.filter((fiber) => ownerOfFiber(fiber).plugin).flatMap((fiber) => Object.keys(fiber.inject).map((service) => {
    const provided = fiber.ctx.reflect._getImpl(service, false)
    return { ...ownerOfFiber(fiber), service, provider: provided ? ownerOfFiber(provided.fiber).plugin : null }
  }))
}
