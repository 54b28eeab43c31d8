// We run inside the page's own calls, which must not fail for our sake. What we then miss is reported.
const { report } = require('./errors.cjs')

/** @type {Set<string>} */
const told = new Set()

/**
 * Gives undefined where the work throws.
 * @template T
 * @param {() => T} work
 */
function attempt(work) {
  try {
    return work()
  } catch (error) {
    if (!told.has(String(error))) report({ kind: 'own failure', text: String(error) })
    told.add(String(error))
    return undefined
  }
}

module.exports = { attempt }
