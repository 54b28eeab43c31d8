// Runs before the host and before each worker thread, because a plugin takes its references to Node's functions when
// it is imported. Nothing is stopped until the driver writes the rules.
const { syncBuiltinESMExports } = require('node:module')
const threads = require('node:worker_threads')
const { isStop, rules } = require('./state.cjs')

// Node programs that the host starts must not load this file.
delete process.env.NODE_OPTIONS

require('./files.cjs')
require('./network.cjs')
require('./programs.cjs')
require('./native.cjs')
Reflect.set(globalThis, Symbol.for('dsh-e2e.guardServices'), require('./services.cjs').guardServices)
Reflect.set(globalThis, Symbol.for('dsh-e2e.isGuarding'), () => Boolean(rules()))

// A worker inherits this preload unless it is given options of its own.
threads.Worker = new Proxy(threads.Worker, {
  construct(Worker, [script, options], target) {
    const inherits = !options?.env && !options?.execArgv
    const guarded = inherits
      ? options
      : { ...options, execArgv: [...(options.execArgv ?? []), '--require', __filename] }
    return Reflect.construct(Worker, [script, guarded], target)
  },
})

// The host exits on an error that nobody catches. One that we caused is not the plugin's fault.
process.emit = new Proxy(process.emit, {
  apply(emit, self, args) {
    const isUncaught = ['uncaughtException', 'uncaughtExceptionMonitor', 'unhandledRejection'].includes(args[0])
    return (isUncaught && isStop(args[1])) || Reflect.apply(emit, self, args)
  },
})

syncBuiltinESMExports()
