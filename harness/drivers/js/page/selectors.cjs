// The selectors for which a plugin's code has asked the document in vain.
const { callers, packageAt, topFrame } = require('./modules.cjs')

/** @typedef {{ owner: string, stack: string, isFound?: boolean, isNew?: boolean }} Search */

// Selectors may be made from data.
const MOST_SELECTORS = 5000
// A fallback stands within so many lines, or in minified code within so many characters.
const NEAR_LINES = 6
const NEAR_COLUMNS = 300

/** @type {Map<string, Search>} By selector, with whoever used it first. */
const searches = new Map()
/** @type {Search[]} The plugins' searches that have just failed, one after the other. */
let failing = []

/** @param {Search} one @param {Search} other */
function isNear(one, other) {
  const [first, second] = [topFrame(one.stack), topFrame(other.stack)]
  const lines = Math.abs(first.line - second.line)
  return lines ? lines <= NEAR_LINES : Math.abs(first.column - second.column) <= NEAR_COLUMNS
}

/** @param {Search} search @param {boolean} isFound */
function note(search, isFound) {
  if (isFound) {
    // A plugin that supports several hosts tries one selector after the other.
    for (const each of [search, ...failing.filter((other) => isNear(other, search))]) each.isFound = true
    failing = []
  } else {
    search.isNew = true
    if (failing.push(search) === 1) queueMicrotask(() => { failing = [] })
  }
}

/** @param {any} object @param {string} key @param {string} prefix What makes a selector of its argument. */
function watchMethod(object, key, prefix = '') {
  const original = object[key]
  object[key] = function watched(/** @type {unknown[]} */ ...args) {
    const result = original.apply(this, args)
    const selector = prefix + String(args[0])
    if (!searches.has(selector) && searches.size < MOST_SELECTORS) {
      const { stack } = callers(watched, 1)
      searches.set(selector, { owner: packageAt(stack), stack })
    }
    const search = searches.get(selector)
    if (search?.owner) note(search, result instanceof Node || result?.length > 0)
    return result
  }
}

function watchSelectors() {
  for (const object of [Document.prototype, Element.prototype]) {
    watchMethod(object, 'querySelector')
    watchMethod(object, 'querySelectorAll')
    watchMethod(object, 'getElementsByClassName', '.')
  }
  watchMethod(Element.prototype, 'closest')
  watchMethod(Document.prototype, 'getElementById', '#')
}

/** Those that have failed since the last call, and have never matched. @param {string[]} owners */
function takeMisses(owners) {
  const missed = [...searches].filter(([, { owner, isNew, isFound }]) => owners.includes(owner) && isNew && !isFound)
  for (const [, search] of missed) search.isNew = false
  return missed.map(([selector, { stack }]) => ({ selector, stack }))
}

module.exports = { takeMisses, watchSelectors }
