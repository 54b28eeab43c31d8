// The props that a slot's component asks for, does not get, and then draws nothing without.

/** @typedef {{ given: Set<string>, missed: Set<string> }} Props */

// Whatever awaits, prints or copies an object asks it for these.
const PROTOCOL = ['then', 'toJSON', 'children', 'key', 'ref', '$$typeof']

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

  /** @param {Record<string | symbol, unknown>} props @param {string | symbol} key */
  function get(props, key) {
    if (typeof key === 'string' && !(key in props) && !PROTOCOL.includes(key)) asked.add(key)
    return props[key]
  }

  return new Proxy(component, {
    apply(draw, self, [props, ...rest]) {
      if (!props || typeof props !== 'object') return draw.call(self, props, ...rest)
      if (!spies.has(props)) spies.set(props, new Proxy(props, { get }))
      for (const name of Object.keys(props)) seen.given.add(name)
      asked.clear()
      const drawn = draw.call(self, spies.get(props), ...rest)
      for (const name of drawn ? [] : asked) seen.missed.add(name)
      return drawn
    },
  })
}

/** @param {Props} seen */
const neverGiven = ({ given, missed }) => [...missed].filter((name) => !given.has(name))

module.exports = { neverGiven, watchingProps }
