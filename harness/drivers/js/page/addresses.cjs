// The paths that each package's own code has fetched. The browser does not say whose a request is.
const { callers, packageAt } = require('./modules.cjs')

const MOST_PATHS = 500

/** @type {Map<string, string>} */
const owners = new Map()

/** @param {unknown} address */
const pathOf = (address) => (URL.canParse(String(address), document.baseURI) ? new URL(String(address), document.baseURI).pathname : '')

function watchAddresses() {
  const original = window.fetch
  window.fetch = function watched(...args) {
    const owner = packageAt(callers(watched, 1).stack)
    if (owner && owners.size < MOST_PATHS) owners.set(pathOf(args[0] instanceof Request ? args[0].url : args[0]), owner)
    return original.apply(this, args)
  }
}

/** @param {string[]} packages */
const fetchedBy = (packages) => [...owners].filter(([, owner]) => packages.includes(owner)).map(([path]) => path)

module.exports = { fetchedBy, pathOf, watchAddresses }
