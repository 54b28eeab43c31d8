// The host's lists name no owner, so each registration is noted as it is made.
import { watched } from './calls.mjs'
import { vetContent } from './content.mjs'
import { contained, noteFailure } from './failures.mjs'
import { patchGateway } from './gateway.mjs'
import { followed } from './listeners.mjs'
import { caller, isHostFile, ownerOf } from './owners.mjs'

/** @import { Host, Owner, Registration } from './types.d.ts' */
/** @typedef {(kind: string, name: unknown, describe?: Registration['describe']) => Registration} Note */

export const ORIGINAL = Symbol.for('cordis.original')
/** @type {Map<string, Registration>} */
export const registrations = new Map()

const CALLED_KINDS = ['tool', 'command', 'route', 'rpc', 'skill provider', 'timer']

/** @param {string} kind @param {string} name */
function named(kind, name) {
  return { kind, name, label: kind === 'command' ? `/${name}` : name, isCalled: CALLED_KINDS.includes(kind) }
}

/**
 * What a plugin registers anew for each agent, or after a reload, counts once.
 * @param {Owner} owner
 * @returns {Note}
 */
export function noteFor(owner) {
  return (kind, name, describe = () => ({})) => {
    const key = JSON.stringify([owner.plugin || owner.row, kind, String(name)])
    const registration = registrations.get(key) ?? { ...owner, ...named(kind, String(name)), runs: 0, describe }
    registrations.set(key, Object.assign(registration, { describe }))
    return registration
  }
}

/**
 * Watch an object's functions. It is changed in place, since its plugin may compare it or have private fields in it.
 * @param {Registration} registration
 * @param {Host} object
 * @param {string[]} keys
 * @param {string} [valueKey] the function whose results are kept
 */
function watchIn(registration, object, keys, valueKey) {
  if (!registration.plugin || object === null || typeof object !== 'object') return object
  const target = Object.isFrozen(object) ? Object.assign(Object.create(Object.getPrototypeOf(object)), object) : object
  for (const key of keys.filter((key) => typeof target[key] === 'function')) {
    Reflect.set(target, key, watched(registration, target[key], key === valueKey, key === 'render' ? vetContent : undefined))
  }
  return target
}

/** The host sets an agent up in the scope that a bridge has made for it, and what it adds there is not the bridge's. */
const isHostsOwn = () => isHostFile(caller()?.file ?? '')

/**
 * @param {string} kind
 * @param {string} list
 * @returns {(service: Host, note: Note, part: Host) => Host[]}
 */
function promptPart(kind, list) {
  return (service, note, part) => {
    if (isHostsOwn()) return []
    const registration = note(kind, part.name, (agent) => {
      const { text } = service.layers.merge(agent, (/** @type {Host} */ layer) => layer[list]).get(part.name) ?? {}
      return text === undefined ? null : { text: typeof text === 'string' ? text : '' }
    })
    return [watchIn(registration, part, ['text'], 'text')]
  }
}

/**
 * @param {string} kind
 * @param {string[]} keys
 * @returns {(service: Host, note: Note, provider: Host) => Host[]}
 */
function provider(kind, keys) {
  return (_service, note, given) => [watchIn(note(kind, given.name ?? given.id ?? given.key), given, keys)]
}

/**
 * By service and method: note the registration, and give the first arguments that the host gets instead.
 * @type {Record<string, Record<string, (service: Host, note: Note, ...args: Host[]) => Host[]>>}
 */
const METHODS = {
  tools: {
    register(service, note, given, options) {
      const { name, description, parameters } = given
      // A host that knows `when` shows such a tool only to a step of a turn for which the condition holds.
      const isConditional = typeof options?.when === 'function'
      const registration = note('tool', name, (agent) => {
        const shown = service.get(name, agent)
        const isThere = shown ? ours.get(shown) === registration : isConditional && scope.uid !== null
        return isThere ? { description, schema: parameters, is_conditional: isConditional } : null
      })
      const scope = registering
      const tool = watchIn(registration, given, ['execute', 'projectContent', 'finalizeContent'], 'execute')
      Reflect.set(tool, 'output', watchIn(registration, tool.output, ['render', 'presentationMeta']))
      ours.set(tool, registration)
      return isConditional ? [tool, watchIn(note('hook', `the condition of ${name}`, () => null), options, ['when'])] : [tool]
    },
    guard: (_service, note, guard) => [watched(note('hook', 'tools.guard'), guard)],
  },
  commands: {
    register(service, note, command) {
      const { name, description, input } = command
      const describe = (/** @type {Host} */ agent) => (
        service.find(agent, name) ? { description, hint: input?.hint } : null
      )
      return [watchIn(note('command', name, describe), command, ['handler'])]
    },
  },
  systemPrompt: {
    section: promptPart('prompt section', 'sections'),
    context: promptPart('prompt context', 'contexts'),
    variable: (_service, note, name, value) => (isHostsOwn() ? [] : [name, watched(note('prompt variable', name), value, true)]),
  },
  skills: {
    register(_service, note, skill) {
      note('skill', skill.name, () => null)
      return []
    },
    registerProvider: (_service, note, create) => [(/** @type {Host} */ control) => {
      const made = create(control)
      return watchIn(note('skill provider', made.name), made, ['list', 'get'])
    }],
  },
  webServer: {
    register(service, note, route) {
      const { kind, path, auth = '' } = route
      const describe = () => (
        (kind === 'exact' ? service.exact : service.prefixes).has(path) ? { prefix: kind !== 'exact', auth: String(auth) } : null
      )
      return [watchIn(note('route', path, describe), route, ['handler', 'resource'])]
    },
    registerUpgrade(service, note, route) {
      return [watchIn(note('socket', route.path, () => (service.upgrades.has(route.path) ? {} : null)), route, ['handler'])]
    },
    tapIndex: (_service, note, transform) => [watched(note('hook', 'webServer.tapIndex'), transform)],
  },
  connection: {
    register(_service, note, owner, channel, handler) {
      const describe = () => (owner.get('webServer')?.prefixes.has(channel) ? { prefix: true } : null)
      return [owner, channel, watched(note('rpc', channel, describe), handler)]
    },
    registerFetchRoute(service, note, owner, route) {
      const { path, methods } = route
      const describe = () => (service.fetchRoutes.has(path) ? { methods: [...methods] } : null)
      return [owner, watchIn(note('route', path, describe), route, ['fetch'])]
    },
  },
  llm: {
    registerAdapter(service, note, names, adapter) {
      const noted = names.map((/** @type {string} */ name) => note('provider', name, () => (service.adapters.has(name) ? {} : null)))
      return noted.length > 0 ? [names, watchIn(noted[0], adapter, ['stream', 'listModels', 'resolveModel'])] : []
    },
  },
  subagents: { registerProvider: provider('sub-agent provider', ['start']) },
  sessionProjections: { register: provider('projection', ['init', 'apply', 'view']) },
  web: {
    registerSearchProvider: provider('search provider', ['search']),
    registerFetchProvider: provider('fetch provider', ['fetch']),
  },
}

/** @type {WeakMap<object, Registration>} */
const ours = new WeakMap()
const patched = new WeakSet()
let isRegistering = false
/** @type {Host} The fiber whose registration is being noted. */
let registering

/**
 * @param {Host} service
 * @param {string} method
 * @param {(service: Host, note: Note, ...args: Host[]) => Host[]} intercept
 * @param {boolean} [everyRow] rows that load the host's modules too, as a plugin's patch may insert those
 */
function patch(service, method, intercept, everyRow) {
  const prototype = Object.getPrototypeOf(service)
  const register = prototype[method]
  if (typeof register !== 'function') return
  prototype[method] = function (/** @type {Host[]} */ ...args) {
    let owner
    try {
      // One registration may make another, as an RPC channel makes a route.
      owner = isRegistering ? undefined : ownerOf(this.ctx)
    } catch (error) {
      noteFailure(error)
    }
    if (!owner || !(owner.plugin || everyRow)) return register.apply(this, args)
    try {
      registering = this.ctx.fiber
      Object.assign(args, intercept(service, noteFor(owner), ...args))
    } catch {
      // The host says better than we could what is wrong with these arguments.
    }
    isRegistering = method !== 'registerProvider'
    try {
      return register.apply(this, args)
    } finally {
      isRegistering = false
    }
  }
}

/** @param {Host} root */
export function watchRegistrations(root) {
  // It comes before any row that waits for the service is applied.
  root.on('internal/service', contained((/** @type {string} */ name, /** @type {Host} */ traced) => {
    const service = traced?.[ORIGINAL] ?? traced
    if (!service || typeof service !== 'object' || patched.has(Object.getPrototypeOf(service))) return
    patched.add(Object.getPrototypeOf(service))
    if (name === 'typertGateway') patchGateway(service)
    for (const [method, intercept] of Object.entries(METHODS[name] ?? {})) {
      patch(service, method, intercept, method.startsWith('register') && ['tools', 'commands', 'skills'].includes(name))
    }
  }), { global: true })
}

/**
 * Some hosts give `events.register` an event's list of listeners, and others its name.
 * @param {Host} events
 * @param {Host} listOrName
 * @returns {Host[]}
 */
export function listenersOf(events, listOrName) {
  return Array.isArray(listOrName) ? listOrName : events._hooks[listOrName] ?? []
}

/** @param {Host} root */
export function watchListeners(root) {
  patch(root.events[ORIGINAL], 'register', (events, note, label, listOrName, callback) => {
    const event = /^ctx\.on\("(.*)"\)$/.exec(label)?.[1]
    if (!event || event.startsWith('internal/') || isHostsOwn()) return []
    const registration = note('hook', event, () => (listenersOf(events, listOrName).some((hook) => hook.callback === listener) ? {} : null))
    const listener = watched(registration, followed(event, callback))
    return [label, listOrName, listener]
  })
}
