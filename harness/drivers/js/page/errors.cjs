// Who raised each error: the engine, the browser for a request or an address, or somebody's `throw`. The judge weighs it.

// harness/drivers/ui/recording.py reads the console lines that start with this.
const MARK = 'dsh-e2e:'
const ENGINE_CLASSES = ['TypeError', 'ReferenceError', 'RangeError', 'SyntaxError', 'URIError']
// The codes by which the DOM says that it was used wrongly: a node in a wrong place, a bad name, no such child, a bad selector.
const MISUSE_OF_THE_DOM = [3, 5, 8, 12]

const { debug } = console
const enginePrototypes = ENGINE_CLASSES.map((name) => Reflect.get(globalThis, name).prototype)
/** @type {WeakMap<object, 'hand' | 'browser'>} */
const raisers = new WeakMap()

/** @param {object} event */
const report = (event) => debug(MARK + JSON.stringify(event))

/** @param {Error} error */
function factsOf(error) {
  const top = /\n {4}at (?:new |async )?(.*)/.exec(String(error.stack))?.[1] ?? ''
  const builtin = /^(\S+) \(<anonymous>\)$/.exec(top)?.[1] ?? ''
  let raiser = /\beval\b/.test(top) ? 'evaluated' : builtin ? 'builtin' : 'engine'
  if (error instanceof DOMException) raiser = MISUSE_OF_THE_DOM.includes(error.code) ? 'builtin' : 'browser'
  else if (!enginePrototypes.includes(Object.getPrototypeOf(error))) raiser = 'hand'
  const frame = window === window.top ? '' : location.href
  // The browser adds to the message of its own errors after their stack is made.
  const headline = String(error.stack).split('\n    at ')[0]
  return { error: `${error.name}: ${error.message}`, headline, raiser: raisers.get(error) ?? raiser, builtin, frame }
}

/** Give the facts of an error just before its text reaches the console. @param {unknown} value */
function announce(value) {
  if (value instanceof Error) report({ facts: factsOf(value) })
}

/** The engine makes its own errors without the global constructors, so whatever passes those was written by somebody. */
function watchConstructors() {
  for (const name of ENGINE_CLASSES) {
    const Class = Reflect.get(globalThis, name)
    /** @param {Error} error @param {Function} trap */
    const byHand = (error, trap) => {
      Error.captureStackTrace(error, trap)
      raisers.set(error, 'hand')
      return error
    }
    /** @type {(target: Function, args: unknown[], subclass: Function) => Error} */
    const construct = (_target, args, subclass) =>
      subclass === stand ? byHand(new Class(...args), construct) : Reflect.construct(Class, args, subclass)
    /** @type {(target: Function, self: unknown, args: unknown[]) => Error} */
    const apply = (_target, _self, args) => byHand(new Class(...args), apply)
    /** @type {Function} */
    const stand = new Proxy(Class, { construct, apply })
    Class.prototype.constructor = stand
    Reflect.set(globalThis, name, stand)
  }
}

/** @param {unknown} error @returns {never} */
function fromBrowser(error) {
  if (error instanceof Error && !raisers.has(error)) raisers.set(error, 'browser')
  throw error
}

/** A failed request is a TypeError too, and an answer that is no JSON a SyntaxError. */
function watchRequests() {
  /** @type {[any, string][]} */
  const functions = [[window, 'fetch'], [Response.prototype, 'json'], [Response.prototype, 'text'], [ReadableStreamDefaultReader.prototype, 'read']]
  for (const [object, key] of functions) {
    object[key] = new Proxy(object[key], { apply: (target, self, args) => target.apply(self, args).catch(fromBrowser) })
  }
  window.URL = new Proxy(URL, {
    construct(target, args, subclass) {
      try {
        return Reflect.construct(target, args, subclass)
      } catch (error) {
        return fromBrowser(error)
      }
    },
  })
}

function watchErrors() {
  watchConstructors()
  watchRequests()
  addEventListener('error', (event) => announce(event.error))
  addEventListener('unhandledrejection', (event) => announce(event.reason))
  console.error = new Proxy(console.error, {
    apply(target, self, args) {
      args.forEach(announce)
      target.apply(self, args)
    },
  })
}

module.exports = { announce, factsOf, report, watchErrors }
