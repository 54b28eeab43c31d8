// The props that a slot's component asks for, does not get, and then draws nothing without.

/** @typedef {{ given: Set<string>, missed: Set<string> }} Props */

// Whatever awaits, prints or copies an object asks it for these.
const PROTOCOL = ['then', 'toJSON', 'children', 'key', 'ref', '$$typeof']

const FIELD = /^[a-z]+$/i

/**
 * A stand-in for a prop such as `useSessions`, which notes what a selector reads from the host's store.
 * @param {Function} hook
 * @param {string} name
 * @param {Props} seen `missed` gets the fields that are read and are not there.
 */
function watchingStore(hook, name, seen) {
  /** @type {WeakMap<Function, Function>} */
  const selectors = new WeakMap()
  /** @type {Set<string>} */
  const tried = new Set()

  /** @param {object} store @param {string | symbol} key */
  function get(store, key) {
    if (typeof key === 'string' && FIELD.test(key) && !(key in store) && !PROTOCOL.includes(key)) seen.missed.add(`${name}().${key}`)
    return Reflect.get(store, key)
  }

  /** Each selector runs on a spy only once, as it may remember its last state. @param {Function} select @param {object} state */
  function note(select, state) {
    for (const key of Object.keys(state).filter((each) => FIELD.test(each))) seen.given.add(`${name}().${key}`)
    if (tried.has(String(select))) return
    tried.add(String(select))
    try {
      select(new Proxy(state, { get }))
    } catch {
      // Its run on the real state shows whether that was the spy's doing.
    }
  }

  return new Proxy(hook, {
    apply(use, self, [select, ...rest]) {
      if (typeof select !== 'function') return use.call(self, select, ...rest)
      const watching = (/** @type {unknown} */ state) => {
        if (state && Object.getPrototypeOf(state) === Object.prototype) note(select, state)
        return select(state)
      }
      if (!selectors.has(select)) selectors.set(select, watching)
      return use.call(self, selectors.get(select), ...rest)
    },
  })
}

/**
 * A stand-in for a function component, which fills in `seen`. Any other kind of component stays as it is.
 * @param {any} component
 * @param {Props} seen
 */
function watchingProps(component, seen) {
  if (typeof component !== 'function' || component.prototype?.isReactComponent) return component
  /** @type {WeakMap<object, object>} An effect may depend on the props being the same object as before. */
  const spies = new WeakMap()
  /** @type {Set<string>} */
  const asked = new Set()
  /** @type {Set<string>} */
  const selected = new Set()

  /** @param {Record<string | symbol, unknown>} props @param {string | symbol} key */
  function get(props, key) {
    if (typeof key === 'string' && !(key in props) && !PROTOCOL.includes(key)) asked.add(key)
    const value = props[key]
    if (typeof value !== 'function' || !/^use[A-Z]/.test(String(key)) || Object.isFrozen(props)) return value
    if (!spies.has(value)) spies.set(value, watchingStore(value, String(key), { given: seen.given, missed: selected }))
    return spies.get(value)
  }

  return new Proxy(component, {
    apply(draw, self, [props, ...rest]) {
      if (!props || typeof props !== 'object') return draw.call(self, props, ...rest)
      if (!spies.has(props)) spies.set(props, new Proxy(props, { get }))
      for (const name of Object.keys(props)) seen.given.add(name)
      asked.clear()
      const drawn = draw.call(self, spies.get(props), ...rest)
      for (const name of drawn ? [] : [...asked, ...selected]) seen.missed.add(name)
      return drawn
    },
  })
}

/** @param {Props} seen */
const neverGiven = ({ given, missed }) => [...missed].filter((name) => !given.has(name))

module.exports = { neverGiven, watchingProps }
