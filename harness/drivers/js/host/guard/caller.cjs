// Whose call is this? The host starts programs and loads addons for its own work, so only a plugin's are stopped.
const { AsyncLocalStorage } = require('node:async_hooks')
const { readFileSync } = require('node:fs')
const { dirname, isAbsolute, join, sep } = require('node:path')
const { fileURLToPath } = require('node:url')
const { places } = require('./state.cjs')

/** @typedef {{plugin?: string, file?: string, line?: number, through?: string}} Origin */

const DEEPEST_STACK = 60
const FRAMEWORK = /[\\/](@deepseek-ai|node_modules)[\\/]cordis[\\/]/
// These wrap Node's own functions: the packed executable's loader, and the host's hot reload.
const PLUMBING = /[\\/]((@deepseek-ai|node_modules)[\\/](cordis|dsh-hmr)[\\/]|sea-main\.js$)/
// Packages of the host that start only what a plugin's patch tells them to.
const STARTS_FOR_PLUGINS = /[\\/](dsh-(mcp-client|lsp-|hooks-|subagent-(acp|claude|codex))|@modelcontextprotocol[\\/])/
const DESKTOP = /[\\/]@deepseek-ai[\\/]dsh-(native-command|host-open-in-app)[\\/]/
const PACKED_FILE = /^(?:[a-z]:)?[\\/]snapshot[\\/]/i
const IN_PACKAGE = /^.*\/node_modules\/((?:@[^/]+\/)?[^/]+)\/(.+)$/
const HOST_PACKAGE = /^.*[\\/]@deepseek-ai[\\/]([^\\/]+)/
const OWN_CODE = dirname(__dirname) + sep
// A `!!js` expression has no file, and is the work of whoever wrote the patch.
const EXPRESSION = join(places.plugins, 'cordis.patch.yml')

/** Set during the work that a plugin has handed to one of the host's services. @type {AsyncLocalStorage<Origin>} */
const onBehalf = new AsyncLocalStorage()
/** Set during work that Node goes on with after the plugin has left the stack. @type {AsyncLocalStorage<Origin>} */
const askedBy = new AsyncLocalStorage()
/** @type {Set<string>} */
const installed = new Set()

/**
 * The frames of the stack, nearest first, without Node's, the plumbing and ours. They end at a hook's `next()`:
 * what a hook merely lets through is the host's work.
 */
function frames() {
  const { prepareStackTrace, stackTraceLimit } = Error
  Object.assign(Error, { stackTraceLimit: DEEPEST_STACK, prepareStackTrace: (/** @type {any[]} */ ...args) => args[1] })
  const sites = /** @type {NodeJS.CallSite[]} */ (/** @type {unknown} */ (new Error().stack))
  Object.assign(Error, { prepareStackTrace, stackTraceLimit })
  /** @type {{file: string, site: NodeJS.CallSite}[]} */
  const found = []
  // While Node formats another stack, this one is plain text.
  for (const site of Array.isArray(sites) ? sites : []) {
    const name = site.getFileName() ?? (site.isEval() && found.length === 0 ? EXPRESSION : '')
    const file = name.startsWith('file:///') ? fileURLToPath(name) : name
    if (FRAMEWORK.test(file) && site.getFunctionName() === 'next') break
    if (isAbsolute(file) && !PLUMBING.test(file) && !file.startsWith(OWN_CODE)) found.push({ file, site })
  }
  return found
}

/** The files that make this call, without those that only wait for it. */
const callers = () => frames().flatMap(({ file, site }) => (site.isAsync() ? [] : [file]))

/** @param {string} folder @param {string} file */
const isUnder = (folder, file) => file.toLowerCase().startsWith((folder + sep).toLowerCase())

/** A patch may name a file anywhere, and a packed host has all its own code inside itself. @param {string} file */
function isPluginFile(file) {
  return isUnder(places.root, file) || ('pkg' in process && !PACKED_FILE.test(file) && !isUnder(places.hostCache, file))
}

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
  return isAsked || isDirect(files) || onBehalf.getStore() !== undefined
}

/** Whether the host opens something on the user's desktop. With no user there, only a plugin or its page can have asked. */
const opensOnDesktop = () =>
  frames().some(({ file, site }) => DESKTOP.test(file) && /^(open|reveal|launch)/.test(site.getFunctionName() ?? ''))

/** Whether the user added this package, as opposed to one that a plugin depends on. @param {string} name */
function isInstalled(name) {
  if (!installed.has(name)) {
    const { dependencies } = JSON.parse(readFileSync(join(places.plugins, 'package.json'), 'utf8'))
    for (const each of Object.keys(dependencies ?? {})) installed.add(each)
  }
  return installed.has(name)
}

/** The MCP library sends long after the host's client has left the stack. @param {string} file */
const hostPackageOf = (file) => (file.includes('@modelcontextprotocol') ? 'dsh-mcp-client' : HOST_PACKAGE.exec(file)?.[1])

/** @returns {Origin} The nearest line of a plugin or, failing that, of one of its libraries, or else the host's package. */
function originOf() {
  const earlier = askedBy.getStore() ?? onBehalf.getStore()
  try {
    const all = frames()
    const through = all.map(({ file }) => !isPluginFile(file) && hostPackageOf(file)).find(Boolean)
    const lines = all
      .filter(({ file }) => isPluginFile(file) && file !== EXPRESSION)
      .map(({ file, site }) => {
        const [, plugin = '', inside = file] = IN_PACKAGE.exec(file.replaceAll(sep, '/')) ?? []
        return { plugin, file: inside, line: site.getLineNumber() ?? 0 }
      })
    return lines.find(({ plugin }) => isInstalled(plugin)) ?? earlier ?? lines[0] ?? { through: through || undefined }
  } catch {
    return { ...earlier }
  }
}

module.exports = { askedBy, callers, isDirect, isForPlugin, isPluginFile, onBehalf, opensOnDesktop, originOf }
