// Whose call is this? The host starts programs and loads addons for its own work, so only a plugin's are stopped.
const { AsyncLocalStorage } = require('node:async_hooks')
const { dirname, isAbsolute, sep } = require('node:path')
const { fileURLToPath } = require('node:url')
const { places } = require('./state.cjs')

const DEEPEST_STACK = 60
const FRAMEWORK = /[\\/]cordis[\\/]/
// These wrap Node's own functions: the packed executable's loader, and the host's hot reload.
const PLUMBING = /[\\/](cordis[\\/]|dsh-hmr[\\/]|sea-main\.js$)/
// Packages of the host that start only what a plugin's patch tells them to.
const STARTS_FOR_PLUGINS = /[\\/](dsh-(mcp-client|lsp-|hooks-|subagent-(acp|claude|codex))|@modelcontextprotocol[\\/])/
const OWN_CODE = dirname(__dirname) + sep

/** Set during the work that a plugin has handed to one of the host's services. */
const onBehalf = new AsyncLocalStorage()

/**
 * The files on the stack, nearest first, without Node's, the plumbing and ours. It ends at a hook's `next()`:
 * what a hook merely lets through is the host's work.
 * @returns {string[]}
 */
function callers() {
  const { prepareStackTrace, stackTraceLimit } = Error
  Object.assign(Error, { stackTraceLimit: DEEPEST_STACK, prepareStackTrace: (/** @type {any[]} */ ...args) => args[1] })
  const sites = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack))
  Object.assign(Error, { prepareStackTrace, stackTraceLimit })
  const files = []
  for (const site of sites) {
    const name = site.getFileName() ?? ''
    const file = name.startsWith('file:') ? fileURLToPath(name) : name
    if (site.isAsync() || (FRAMEWORK.test(file) && site.getFunctionName() === 'next')) break
    if (isAbsolute(file) && !PLUMBING.test(file) && !file.startsWith(OWN_CODE)) files.push(file)
  }
  return files
}

/** @param {string} file */
const isPluginFile = (file) => file.toLowerCase().startsWith((places.plugins + sep).toLowerCase())

/**
 * Whether a plugin's own code makes the call. With no caller at all, as in `promise.then(exec)`, assume so.
 * @param {string[]} files
 */
const isDirect = (files = callers()) => files.length === 0 || isPluginFile(files[0])

/**
 * Whether a plugin makes the call, itself or through the host.
 * @param {string[]} files
 */
function isForPlugin(files = callers()) {
  const isAsked = files.some((file) => isPluginFile(file) || STARTS_FOR_PLUGINS.test(file))
  return isAsked || isDirect(files) || onBehalf.getStore() === true
}

module.exports = { callers, isDirect, isForPlugin, onBehalf }
