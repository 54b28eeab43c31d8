// Runs in each document before the page's own scripts.
const { watchAddresses } = require('./addresses.cjs')
const { watchCommands } = require('./commands.cjs')
const { watchErrors } = require('./errors.cjs')
const { attempt } = require('./failures.cjs')
const { watchHoldings } = require('./holdings.cjs')
const { watchModules } = require('./modules.cjs')
const { watchElements } = require('./owners.cjs')
const { watchSelectors } = require('./selectors.cjs')
const { watchSlots } = require('./slots.cjs')
const { watchShadows } = require('./tree.cjs')

exports.start = () => {
  // With only loopback Chromium thinks that it is offline, and the page then never connects.
  Object.defineProperty(Navigator.prototype, 'onLine', { get: () => true })
  // React's own frames would push the plugin's out of the usual ten.
  Error.stackTraceLimit = 30
  const watchExports = () => watchModules((exported) => {
    attempt(() => watchSlots(exported))
    attempt(() => watchCommands(exported))
  })
  for (const watch of [watchErrors, watchAddresses, watchExports, watchElements, watchShadows, watchSelectors, watchHoldings]) attempt(watch)
}
