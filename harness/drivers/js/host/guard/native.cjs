// Native code writes and connects where no wrapper sees it. Stop it from loading, or tell that it is already there.
const { basename, resolve } = require('node:path')
const { isDirect } = require('./caller.cjs')
const { isOwn, landing, pathOf, refusal } = require('./files.cjs')
const { intercept, rules, stop, tell } = require('./state.cjs')

intercept(process, 'dlopen', (proceed, [, file]) => {
  if (!isDirect()) return proceed()
  if (rules()?.unguarded === false) throw stop('addon', basename(file))
  const loaded = proceed()
  tell('unguarded', { kind: 'addon', target: basename(file) })
  return loaded
})

/** @returns {any} Loading it warns that it is experimental, which the host's log should not get from us. */
function loadSqlite() {
  const { emitWarning } = process
  process.emitWarning = () => {}
  try {
    return process.getBuiltinModule?.('node:sqlite')
  } finally {
    process.emitWarning = emitWarning
  }
}

const sqlite = loadSqlite()
if (sqlite) {
  sqlite.DatabaseSync = new Proxy(sqlite.DatabaseSync, {
    construct(Database, args, target) {
      const path = args[1]?.readOnly || args[0] === ':memory:' ? undefined : pathOf(args[0])
      const error = refusal(path)
      if (error) throw error
      if (path && !rules() && !isOwn(landing(resolve(path)))) tell('unguarded', { kind: 'database', target: path })
      return Reflect.construct(Database, args, target)
    },
  })
}
