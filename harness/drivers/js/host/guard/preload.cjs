// Runs before the host and before each worker thread, because a plugin takes its references to Node's functions when
// it is imported.
const { syncBuiltinESMExports } = require('node:module')
const threads = require('node:worker_threads')

// Node programs that the host starts must not load this file.
delete process.env.NODE_OPTIONS

// A worker inherits this preload unless it is given options of its own.
function guardWorkers() {
  threads.Worker = new Proxy(threads.Worker, {
    construct(Worker, [script, options], target) {
      const inherits = !options?.env && !options?.execArgv
      const guarded = inherits
        ? options
        : { ...options, execArgv: [...(options.execArgv ?? []), '--require', __filename] }
      return Reflect.construct(Worker, [script, guarded], target)
    },
  })
}

// The host exits on an error that nobody catches. One that we caused is not the plugin's fault.
function outliveStops() {
  const { isStop } = require('./journal.cjs')
  process.emit = new Proxy(process.emit, {
    apply(emit, self, args) {
      const isUncaught = ['uncaughtException', 'uncaughtExceptionMonitor', 'unhandledRejection'].includes(args[0])
      return (isUncaught && isStop(args[1])) || Reflect.apply(emit, self, args)
    },
  })
}

try {
  const { rules } = require('./state.cjs')
  rules()
  require('./files.cjs')
  require('./network.cjs')
  require('./programs.cjs')
  require('./native.cjs')
  guardWorkers()
  outliveStops()
  Reflect.set(globalThis, Symbol.for('dsh-e2e.guardServices'), require('./services.cjs').guardServices)
  Reflect.set(globalThis, Symbol.for('dsh-e2e.endCall'), require('./journal.cjs').endCall)
  Reflect.set(globalThis, Symbol.for('dsh-e2e.isGuarding'), () => rules().stops)
} catch (error) {
  // The driver never hears that the guard is ready, and so sends nothing made up. It cannot tell that of a worker.
  if (!threads.isMainThread) throw error
  console.error(`the guard of dsh-e2e did not load: ${error}`)
}
syncBuiltinESMExports()
