// During one call, see what a plugin's code reads from its input and compares it with. That tells what to send next.
import querystring from 'node:querystring'
import { syncBuiltinESMExports } from 'node:module'
import consumers from 'node:stream/consumers'
import { packageOf, stack } from './owners.mjs'

/** @import { Host } from './types.d.ts' */
/** @typedef {{marks: string[], keys: string[], texts: Record<string, string>}} Order */

const FRAMES = 8
const MOST_VALUES = 200
const LONGEST_VALUE = 120
// Whatever awaits, prints or copies an object asks it for these.
const PROTOCOL = ['then', 'toJSON', 'length', '__esModule', 'inspect', 'href', 'nodeType']

/** @type {(Order & {compared: Map<string, Set<string>>, patterns: Map<string, Set<string>>, missing: Set<string>, seen: Set<string>}) | undefined} */
let trace
/** @type {(() => unknown)[]} */
const undo = []
let isNoting = false

/** Our own look at the stack uses the very functions that we watch. @param {() => void} note */
function ifByPlugin(note) {
  if (!trace || isNoting) return
  isNoting = true
  try {
    if (stack(FRAMES).some(({ file }) => packageOf(file))) note()
  } finally {
    isNoting = false
  }
}

const { includes } = String.prototype

/**
 * @param {unknown} subject what may hold one of our marks
 * @param {() => Iterable<unknown>} others what it is compared with
 */
function noteComparison(subject, others) {
  const mark = typeof subject === 'string' && !isNoting && subject.length < 1000 && trace?.marks.find((each) => includes.call(subject, each))
  if (!mark) return
  ifByPlugin(() => {
    for (const other of others()) {
      const [list, text] = other instanceof RegExp ? [trace?.patterns, other.source] : [trace?.compared, other]
      if (!list || typeof text !== 'string' || text.length > LONGEST_VALUE) continue
      const known = list.get(mark) ?? new Set()
      list.set(mark, known)
      if (known.size < MOST_VALUES) known.add(text)
    }
  })
}

/**
 * @param {Host} owner
 * @param {string} name
 * @param {(result: Host, self: Host, args: Host[]) => Host} after gives what the caller gets
 */
function wrap(owner, name, after) {
  const original = owner[name]
  owner[name] = new Proxy(original, { apply: (method, self, args) => after(Reflect.apply(method, self, args), self, args) })
  return () => { owner[name] = original }
}

/**
 * @param {Host} owner
 * @param {string[]} names
 * @param {(self: Host, args: Host[]) => void} notice
 */
function watch(owner, names, notice) {
  for (const name of names) {
    undo.push(wrap(owner, name, (result, self, args) => {
      notice(self, args)
      return result
    }))
  }
}

/**
 * A stand-in for the value, which notes each property that is read and is not there.
 * @param {Host} value
 * @param {string} pointer
 * @returns {Host}
 */
export function spiedOn(value, pointer) {
  if (!trace || value === null || typeof value !== 'object') return value
  trace.seen.add(pointer.split('/')[1] ?? '')
  /** @param {Host} target @param {string | symbol} key */
  const note = (target, key) => {
    if (typeof key !== 'string' || key in target || PROTOCOL.includes(key) || Array.isArray(target)) return
    ifByPlugin(() => trace?.missing.add(`${pointer}/${key.replaceAll('~', '~0').replaceAll('/', '~1')}`))
  }
  // A proxy must give the very properties of a frozen object.
  const copy = Array.isArray(value) ? [...value] : Object.assign(Object.create(Object.getPrototypeOf(value)), value)
  return new Proxy(copy, {
    get(target, key) {
      note(target, key)
      return typeof key === 'string' && Object.hasOwn(target, key) ? spiedOn(target[key], `${pointer}/${key}`) : target[key]
    },
    has(target, key) {
      note(target, key)
      return key in target
    },
  })
}

/** @param {Host} value @param {string} text what it was parsed from */
function ifOurs(value, text) {
  const pointer = Object.entries(trace?.texts ?? {}).find(([, ours]) => ours === text)?.[0]
  return pointer ? spiedOn(value, pointer) : value
}

/** A plugin takes these when it is imported, so they are wrapped from the start. */
export function watchParsers() {
  wrap(consumers, 'json', (result) => (trace ? result.then((/** @type {Host} */ value) => ifOurs(value, JSON.stringify(value))) : result))
  wrap(querystring, 'parse', (result) => spiedOn(result, '/query'))
  syncBuiltinESMExports()
}

/**
 * @param {Order} order `keys` are the forms in which a mark may be looked up in a table. `texts` has the JSON that the
 *   plugin may parse, by its place in the input.
 */
export function startTrace(order) {
  trace = { ...order, compared: new Map(), patterns: new Map(), missing: new Set(), seen: new Set() }
  watch(String.prototype, ['startsWith', 'endsWith', 'includes', 'match'], (self, [other]) => noteComparison(self, () => [other]))
  watch(RegExp.prototype, ['test', 'exec'], (self, [text]) => noteComparison(text, () => [self]))
  watch(Array.prototype, ['includes', 'indexOf'], (self, [item]) => noteComparison(item, () => self))
  watch(Map.prototype, ['get', 'has'], (self, [key]) => noteComparison(key, () => self.keys()))
  watch(Set.prototype, ['has'], (self, [key]) => noteComparison(key, () => self))
  watch(Object, ['hasOwn'], (_self, [table, key]) => noteComparison(key, () => Object.keys(table)))
  watch(Object.prototype, ['hasOwnProperty'], (self, [key]) => noteComparison(key, () => Object.keys(self)))
  watch(URLSearchParams.prototype, ['get', 'getAll', 'has'], (self, [name]) => {
    ifByPlugin(() => self.has(name) || trace?.missing.add(`/query/${name}`))
  })
  undo.push(wrap(Object, 'fromEntries', (result, _self, [entries]) => (entries instanceof URLSearchParams ? spiedOn(result, '/query') : result)))
  undo.push(wrap(JSON, 'parse', (result, _self, [text]) => ifOurs(result, String(text))))
  for (const key of order.keys.filter((each) => !(each in Object.prototype))) {
    Object.defineProperty(Object.prototype, key, {
      configurable: true,
      get() {
        noteComparison(key, () => [...Object.keys(this), ...methodsOf(this)])
        return undefined
      },
      set(value) {
        Object.defineProperty(this, key, { value, configurable: true, enumerable: true, writable: true })
      },
    })
    undo.push(() => Reflect.deleteProperty(Object.prototype, key))
  }
  return null
}

/** @param {object} table */
function methodsOf(table) {
  const prototype = Object.getPrototypeOf(table)
  return prototype && prototype !== Object.prototype ? Object.getOwnPropertyNames(prototype).filter((name) => name !== 'constructor') : []
}

export function stopTrace() {
  const ended = trace
  trace = undefined
  for (const step of undo.splice(0).reverse()) step()
  /** @param {Map<string, Set<string>> | undefined} lists */
  const plain = (lists) => Object.fromEntries([...lists ?? []].map(([mark, values]) => [mark, [...values]]))
  return { compared: plain(ended?.compared), patterns: plain(ended?.patterns), missing: [...ended?.missing ?? []], seen: [...ended?.seen ?? []] }
}

export const isTracing = () => Boolean(trace)
