// The host forgets which modules were preloaded, so an import here would load a second guard.
/** @param {object} ctx */
export function apply(ctx) {
  Reflect.get(globalThis, Symbol.for('dsh-e2e.guardServices'))?.(ctx)
}
