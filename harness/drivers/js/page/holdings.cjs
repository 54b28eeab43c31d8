// What a package has started in the page that only the package can end.
const { noteListener } = require('./handlers.cjs')
const { callers, isImporting, packageAt } = require('./modules.cjs')
const { standing } = require('./slots.cjs')

/** @typedef {{ id: number, kind: string, trace: { stack: string }, atImport: boolean, isAlive: () => boolean }} Handle */

const FRAMES = 10
const SLOW_MS = 2000

/** @type {Set<Handle>} */
const handles = new Set()
let serial = 0
/** @type {Map<number, { run: () => void, trace: { stack: string } }>} The intervals that a visit is too short for. */
const slowIntervals = new Map()

/** What listens to anything else goes with its element. @param {unknown} target */
function lastingName(target) {
  const lasting = { window, document, html: document.documentElement, body: document.body }
  return Object.entries(lasting).find(([, each]) => each === target)?.[0]
}

/**
 * @param {any} object
 * @param {string} key
 * @param {(self: any, args: any[], result: any) => [string, () => boolean] | undefined | void} notice Gives the kind of what the call has started, and whether that is alive.
 */
function after(object, key, notice) {
  const original = object[key]
  object[key] = function watched(/** @type {unknown[]} */ ...args) {
    const result = original.apply(this, args)
    const [kind, isAlive] = notice(this ?? window, args, result) ?? []
    if (kind && isAlive) {
      serial += 1
      handles.add({ id: serial, kind, trace: callers(watched, FRAMES), atImport: isImporting(), isAlive })
    }
    return result
  }
}

function watchListeners() {
  /** @type {Map<string, Map<unknown, () => boolean>>} */
  const added = new Map()
  /** @param {string} name @param {any[]} args */
  function listenersFor(name, [type, , options]) {
    const key = `${name} ${type} ${Boolean(typeof options === 'object' ? options?.capture : options)}`
    const listeners = added.get(key) ?? new Map()
    added.set(key, listeners)
    return listeners
  }
  after(EventTarget.prototype, 'addEventListener', (target, args) => {
    noteListener(target, args)
    const [type, listener, options] = args
    const name = lastingName(target)
    if (!name || !listener || options?.once) return undefined
    const listeners = listenersFor(name, args)
    if (listeners.get(listener)?.()) return undefined
    const isAlive = () => listeners.get(listener) === isAlive && !options?.signal?.aborted
    listeners.set(listener, isAlive)
    return [`listener for "${type}" on the page's ${name}`, isAlive]
  })
  after(EventTarget.prototype, 'removeEventListener', (target, args) => {
    const name = lastingName(target)
    if (name) listenersFor(name, args).delete(args[1])
  })
}

function watchIntervals() {
  const running = new Set()
  after(window, 'setInterval', (_window, [callback, every, ...values], id) => {
    if (every > SLOW_MS) slowIntervals.set(id, { run: () => callback(...values), trace: callers(setInterval, 1) })
    // It may look at a flag and stop at its next tick.
    if (String(callback).includes('clearInterval')) return undefined
    running.add(id)
    return ['interval in the page', () => running.has(id)]
  })
  for (const key of ['clearInterval', 'clearTimeout']) after(window, key, (_window, [id]) => {
    running.delete(id)
    slowIntervals.delete(id)
  })
}

function watchObservers() {
  const observing = new WeakSet()
  after(MutationObserver.prototype, 'observe', (observer, [target]) => {
    const name = lastingName(target)
    if (!name || observing.has(observer)) return undefined
    observing.add(observer)
    return [`MutationObserver on the page's ${name}`, () => observing.has(observer)]
  })
  after(MutationObserver.prototype, 'disconnect', (observer) => void observing.delete(observer))
}

function watchHoldings() {
  watchListeners()
  watchIntervals()
  watchObservers()
}

/** @param {string} owner */
function of(owner) {
  const held = [...handles].filter(({ isAlive, trace }) => isAlive() && packageAt(trace.stack) === owner)
  return { ...standing(owner), handles: held.map(({ id, kind, trace, atImport }) => ({ id, kind, stack: trace.stack, atImport })) }
}

/** Let each slow interval of these packages come round once, and say whether there was any. @param {string[]} owners */
function tick(owners) {
  const due = [...slowIntervals].filter(([, { trace }]) => owners.includes(packageAt(trace.stack)))
  for (const [id, { run }] of due) {
    slowIntervals.delete(id)
    setTimeout(run)
  }
  return due.length > 0
}

module.exports = { of, tick, watchHoldings }
