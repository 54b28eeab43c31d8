// A plugin's RPC methods are registered nowhere, so they are watched where the host's gateway calls them.
import { observe } from './calls.mjs'
import { endRest, withoutPauses } from './caught.mjs'
import { contained } from './failures.mjs'
import { ownerOfFiber } from './owners.mjs'
import { noteFor } from './registrations.mjs'

/** @import { Host } from './types.d.ts' */

// It looks for each row's package in places where that is not.
const LISTS_ROWS = 'pluginInventory/list'

/** @param {Host} gateway */
export function patchGateway(gateway) {
  const prototype = Object.getPrototypeOf(gateway)
  // A host without the first is given the request, and looks the method up itself.
  const key = ['invokePrepared', 'invoke'].find((each) => prototype[each])
  if (!key) return
  const invoke = prototype[key]
  /** @param {Host} request */
  const lookUp = ({ namespace, method }) => {
    try {
      return gateway.resolveDescriptor(namespace, method, `${namespace}/${method}`)
    } catch {
      return undefined
    }
  }
  const noteMethod = contained((/** @type {Host} */ call) => {
    const { descriptor = lookUp(call), endpoint = `${call.namespace}/${call.method}` } = call
    const owner = ownerOfService(gateway.ctx, descriptor?.service)
    return owner.plugin ? noteFor(owner)('rpc', endpoint, () => null) : undefined
  })
  prototype[key] = function (/** @type {Host[]} */ ...args) {
    const registration = noteMethod(args[0])
    const run = () => invoke.apply(this, args)
    if (args[0]?.endpoint === LISTS_ROWS) return withoutPauses(run)
    if (args[0]?.endpoint === 'session/prompt') endRest()
    return registration ? observe(registration, run) : run()
  }
}

/**
 * @param {Host} ctx
 * @param {string} name
 */
export function ownerOfService(ctx, name) {
  const record = ctx.reflect._getImpl(name, false)
  return ownerOfFiber(record?.fiber ?? record?.ctx?.fiber)
}
