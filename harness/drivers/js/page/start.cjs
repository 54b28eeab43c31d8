// Runs in each document before the page's own scripts.
const { watchHoldings } = require('./holdings.cjs')
const { watchModules } = require('./modules.cjs')
const { watchElements } = require('./owners.cjs')
const { watchSlots } = require('./slots.cjs')

exports.start = () => {
  // With only loopback Chromium thinks that it is offline, and the page then never connects.
  Object.defineProperty(Navigator.prototype, 'onLine', { get: () => true })
  // React's own frames would push the plugin's out of the usual ten.
  Error.stackTraceLimit = 30
  watchModules(watchSlots)
  watchElements()
  watchHoldings()
}
