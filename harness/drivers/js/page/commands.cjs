// What each package adds to the menu that opens when a user types "/" or another sign into the composer.
const { attempt } = require('./failures.cjs')
const { packageOf } = require('./slots.cjs')

/** @type {{ owner: string, trigger: string, name: string, source: string }[]} */
const added = []

/** @param {any} prototype @param {string} key @param {(given: any) => { trigger: string, name: string, source: string }} read */
function watchMethod(prototype, key, read) {
  const original = prototype?.[key]
  if (!original) return
  prototype[key] = function watched(/** @type {unknown[]} */ ...args) {
    const result = original.apply(this, args)
    attempt(() => added.push({ owner: packageOf(this.ctx), ...read(args[0]) }))
    return result
  }
}

/** @param {any} exported What a module of the page exports. */
function watchCommands(exported) {
  for (const key of ['register', 'decorate']) {
    watchMethod(exported?.CommandUiRuntime?.prototype, key, ({ name }) => ({ trigger: '/', name: String(name), source: 'command' }))
  }
  watchMethod(exported?.InputTriggerService?.prototype, 'registerSource', ({ trigger, name }) => ({ trigger: String(trigger), name: '', source: String(name) }))
}

/** @param {string[]} owners */
const list = (owners) => added.filter(({ owner }) => owners.includes(owner))

module.exports = { list, watchCommands }
