// Stand between the host and a plugin's function: count its runs, see what it throws, and know when it hangs.
import { AsyncLocalStorage, createHook } from 'node:async_hooks'
import { ServerResponse } from 'node:http'
import { isGeneratorObject, isPromise } from 'node:util/types'
import { asRun, callbackFor } from './callbacks.mjs'
import { noteError } from './errors.mjs'
import { liveHandles } from './handles.mjs'
import { append, toJson } from './journal.mjs'
import { isTracing, spiedOn } from './tracing.mjs'
import { hasWorkers } from './unfinished.mjs'

/** @import { Host, Registration } from './types.d.ts' */
/** @typedef {{registration: Registration, began: number, active: number, handles: Map<number, Host>, listens?: () => boolean, end?: (error: Error) => void}} Call */

const LASTING_HANDLE = /^(Timeout|TCPWRAP|TLSWRAP|PIPEWRAP|PROCESSWRAP|WORKER|FSEVENTWRAP|GETADDRINFOREQWRAP)$/
const POLLING_MS = 1000
const IDLE_MS = 3000
const LONGEST_QUEUE_MS = 60_000
const LONGEST_VALUE = 20_000
/** @type {WeakMap<Function, Function>} */
const originals = new WeakMap()
/** @type {Set<Call>} */
const pending = new Set()
/** @type {AsyncLocalStorage<Call>} */
const current = new AsyncLocalStorage()
/** @type {WeakMap<Registration, string>} */
const lastValues = new WeakMap()
let returned = 'null'

/** What the latest tool gave the host. The model gets only what is rendered from it. */
export function takeReturned() {
  const value = JSON.parse(returned)
  returned = 'null'
  return value
}

// It slows every promise, so it is on only while a call is under way.
const activity = createHook({
  init(id, type, _trigger, resource) {
    const call = current.getStore()
    if (!call || type === 'PROMISE') return
    if (LASTING_HANDLE.test(type)) call.handles.set(id, resource)
    if (type !== 'Timeout') call.active = Date.now()
  },
})

/**
 * @param {Registration} registration
 * @param {unknown} value
 */
function noteValue(registration, value) {
  try {
    const json = toJson(value ?? null)
    if (registration.isCalled) returned = json.length > LONGEST_VALUE ? 'null' : json
    if (registration.isCalled || json.length > LONGEST_VALUE || lastValues.get(registration) === json) return
    lastValues.set(registration, json)
    const { plugin, kind, name } = registration
    append('plugin-uses', { plugin, kind, name, value: JSON.parse(json) })
  } catch {
    // The host says so itself when a value is no JSON.
  }
}

/**
 * Run a plugin's code. The caller gets the same value or error, and an unhandled rejection stays unhandled.
 * @param {Registration} registration
 * @param {() => Host} run
 * @param {Host[]} args
 * @param {boolean} keepsValue
 */
export function observe(registration, run, args = [], keepsValue = false) {
  const { plugin, kind, name } = registration
  registration.runs += 1
  if (registration.runs === 1) append('plugin-uses', { plugin, kind, name })
  /** @param {unknown} error */
  const fail = (error) => {
    noteError(error, 'escaped', registration)
    throw error
  }
  /** @param {Host} value */
  const succeed = (value) => {
    if (keepsValue) noteValue(registration, value)
    if (isGeneratorObject(value)) {
      const next = value.next.bind(value)
      value.next = (...sent) => follow(() => next(...sent), (step) => step, fail)
    }
    return value
  }
  const attempt = () => follow(run, succeed, fail)
  return registration.isCalled ? track(registration, attempt, args) : attempt()
}

/**
 * @param {() => Host} run
 * @param {(value: Host) => Host} succeed
 * @param {(error: unknown) => never} fail
 */
function follow(run, succeed, fail) {
  let result
  try {
    result = run()
  } catch (error) {
    fail(error)
  }
  return isPromise(result) ? result.then(succeed, fail) : succeed(result)
}

/**
 * @param {Registration} registration
 * @param {() => Host} run
 * @param {Host[]} args
 */
function track(registration, run, [request, response]) {
  /** @type {Call} */
  const call = { registration, began: Date.now(), active: Date.now(), handles: new Map() }
  const forget = () => pending.delete(call) && pending.size === 0 && activity.disable()
  const isRoute = response instanceof ServerResponse
  // The page's own streams stay open for as long as it does.
  if (isRoute && !request.headers['x-made-up']) return run()
  pending.add(call)
  activity.enable()
  if (isRoute) {
    // A route's call lasts until its answer ends. One that streams or polls for long wants to know when the client leaves.
    response.once('close', forget)
    const before = [request, response].map((stream) => ({ stream, count: stream.listenerCount('close') }))
    // Reading a body leaves a listener on a request that has closed already.
    const awaitsClose = () => before.some(({ stream, count }) => !stream.closed && stream.listenerCount('close') > count)
    call.listens = () => awaitsClose() || /event-stream/.test(Reflect.get(response, '_header') ?? '')
    return current.run(call, run)
  }
  let result
  try {
    result = current.run(call, run)
  } finally {
    if (!isPromise(result)) forget()
  }
  if (!isPromise(result)) return result
  return new Promise((resolve, reject) => {
    call.end = reject
    result.then(resolve, reject)
  }).finally(forget)
}

/**
 * @param {Registration} registration
 * @param {Host} original
 * @param {boolean} keepsValue
 * @param {(result: unknown) => unknown} vet
 */
export function watched(registration, original, keepsValue = false, vet = (result) => result) {
  if (typeof original !== 'function') return original
  // A definition outlives a reload of its plugin if it stands at the top of a module.
  const target = originals.get(original) ?? original
  const callback = registration.isCalled ? undefined : callbackFor(registration, target)
  const wrapper = new Proxy(target, {
    apply(_target, self, args) {
      const given = isTracing() ? withSpies(registration, args, keepsValue) : args
      const run = () => vet(observe(registration, () => Reflect.apply(target, self, given), args, keepsValue))
      return callback ? asRun(callback, args, run) : run()
    },
  })
  originals.set(wrapper, target)
  return wrapper
}

/**
 * @param {Registration} registration
 * @param {Host[]} args
 * @param {boolean} isMain a tool's other functions get its arguments too
 */
function withSpies({ kind }, args, isMain) {
  const [first, second, ...rest] = args
  if (kind === 'tool' && isMain) return [spiedOn(first, '/arguments'), second, ...rest]
  if (kind === 'rpc') return [first, spiedOn(second, '/body'), ...rest]
  if (second instanceof ServerResponse) first.headers = spiedOn(first.headers, '/headers')
  return args
}

/**
 * A short timer is a loop that polls, which may go on for ever.
 * @param {Host} handle
 */
function waitOf(handle) {
  if (!('_idleTimeout' in handle)) return handle.hasRef?.() ? 'waits' : ''
  return handle._destroyed ? '' : handle._idleTimeout > POLLING_MS && !handle._repeat ? 'waits' : 'polls'
}

/**
 * Whether the plugin has something from before the call that may yet answer it, such as a worker or a queue's timer.
 * @param {string} plugin
 */
function hasHelpers(plugin) {
  const helps = (/** @type {Host} */ { kind, wait }) => kind === 'process' || kind === 'server' || wait <= LONGEST_QUEUE_MS
  return hasWorkers() || liveHandles().some((handle) => (handle.package === plugin || handle.is_library) && helps(handle))
}

/** The calls under way, and whether anything can still wake them. */
export function pendingCalls() {
  return [...pending].map(({ registration: { plugin, kind, name }, began, active, handles, listens }) => {
    const found = [...handles.values()].map(waitOf)
    const idleState = listens?.() || found.includes('waits') ? 'waits' : found.includes('polls') ? 'polls' : hasHelpers(plugin) ? 'waits' : 'stuck'
    return { kind, name, age: (Date.now() - began) / 1000, state: Date.now() - active < IDLE_MS ? 'works' : idleState }
  })
}

/**
 * The host cannot end a call that does not end by itself, and its session would be lost to all later steps.
 * @param {{kind: string}} question
 */
export function abandonCalls({ kind }) {
  for (const call of pending) {
    if (call.registration.kind === kind) call.end?.(new Error('dsh-e2e gave up waiting for this call'))
  }
  return null
}
