// The host's services start programs long after the plugin has asked, and on Windows through native
// code, so note who asks, and stop the start at the service itself.
const { isForPlugin, onBehalf, originOf } = require('./caller.cjs')
const { admit, guardInput, pluginChildren, services, withoutHostsSandbox } = require('./programs.cjs')
const { intercept, tell } = require('./state.cjs')

// Services through which a plugin can have a program started -> the methods that do, or nothing for all of them.
/** @type {Record<string, string[] | undefined>} */
const START_PROGRAMS = {
  tools: ['execute'],
  ...Object.fromEntries(
    ['shell', 'terminals', 'terminalController', 'ptcRuntime', 'workflowEngine', 'pluginManager', 'worktrees'].map(
      (name) => [name, undefined],
    ),
  ),
}

const guarded = new WeakSet()

/** Each prototype of a service's class that has not been guarded yet. @param {object} service */
function* newPrototypes(service) {
  for (let own = Object.getPrototypeOf(service); own && own !== Object.prototype; own = Object.getPrototypeOf(own)) {
    // The framework's base class is that of every service.
    if (own.constructor.name === 'Service' || guarded.has(own)) return
    guarded.add(own)
    yield own
  }
}

/** @param {object} prototype */
function methodsOf(prototype) {
  const descriptors = Object.entries(Object.getOwnPropertyDescriptors(prototype))
  return descriptors
    .filter(([name, { value }]) => name !== 'constructor' && typeof value === 'function')
    .map(([name]) => name)
}

/** @param {object} prototype @param {string} method */
function guardStart(prototype, method) {
  intercept(prototype, method, (proceed, [spec, ...more]) => {
    if (!Array.isArray(spec?.argv) || !spec.argv[0] || !isForPlugin()) return proceed()
    const envPairs = [`PATH=${spec.env?.PATH ?? process.env.PATH}`]
    const asked = withoutHostsSandbox({ file: String(spec.argv[0]), args: spec.argv.map(String), cwd: spec.cwd, envPairs })
    const { launch, error, isFree } = admit(asked)
    if (error) throw error
    const keep = (/** @type {any} */ handle) => {
      pluginChildren.add(handle.pid)
      if (isFree) guardInput(handle.stdin ?? handle, 'write', asked)
      return handle
    }
    const started = proceed([{ ...spec, argv: [launch.file, ...launch.args.slice(1)] }, ...more])
    return started instanceof Promise ? started.then(keep) : keep(started)
  })
  services.guarded = true
}

/** @param {string} name @param {object | undefined} service */
function guard(name, service) {
  if (!service || !(name === 'subprocess' || name in START_PROGRAMS)) return
  for (const prototype of newPrototypes(service)) {
    for (const method of methodsOf(prototype)) {
      if (name === 'subprocess') {
        if (method.startsWith('spawn')) guardStart(prototype, method)
      } else if (START_PROGRAMS[name]?.includes(method) ?? true) {
        intercept(prototype, method, (proceed) => (isForPlugin() ? onBehalf.run(originOf(), proceed) : proceed()))
      }
    }
  }
}

/** The host goes on, and the driver sends it nothing made up. @param {unknown} error */
function giveUp(error) {
  console.error(`the guard of dsh-e2e cannot watch this host's services: ${error}`)
  tell('broken', {})
}

/** @param {string} name @param {object | undefined} service */
function guardOrGiveUp(name, service) {
  try {
    guard(name, service)
  } catch (error) {
    giveUp(error)
  }
}

/** @type {WeakSet<object>} */
const watched = new WeakSet()

/**
 * The patch calls this before any row runs, as a plugin may use a service in its first moment.
 * @param {any} ctx
 */
exports.guardServices = (ctx) => {
  if (watched.has(ctx)) return
  watched.add(ctx)
  try {
    for (const name of ['subprocess', ...Object.keys(START_PROGRAMS)]) guard(name, ctx.get(name, false))
    ctx.on('internal/service', guardOrGiveUp, { global: true })
    tell('ready', {})
  } catch (error) {
    giveUp(error)
  }
}
