// Native code writes and connects where no wrapper sees it. Stop it from loading, or tell that it is already there.
const { createHash } = require('node:crypto')
const { basename } = require('node:path')
const { isDirect } = require('./caller.cjs')
const { vet } = require('./files.cjs')
const { allow, stop } = require('./journal.cjs')
const { isOwn, targetOf } = require('./paths.cjs')
const { intercept, rules, tell } = require('./state.cjs')

const OPENS_ANOTHER_FILE = /\battach\b|\bvacuum\b[^;]*\binto\b/i
const UNKNOWN_FILE = 'a database whose name is not in the statement'

/** @param {'addon' | 'database'} kind @param {string} target */
function tellOfUnguarded(kind, target) {
  tell(`unguarded-${createHash('sha256').update(target).digest('hex').slice(0, 16)}`, { kind, target })
}

/** @param {() => unknown} load @param {string} file */
function guardLoad(load, file) {
  if (!isDirect()) return load()
  const name = basename(String(file))
  if (rules().stops && !rules().unguarded) throw stop('addon', name)
  const loaded = load()
  allow('addon', name)
  tellOfUnguarded('addon', name)
  return loaded
}

intercept(process, 'dlopen', (proceed, [, file]) => guardLoad(proceed, file))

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

/** @param {any} name A path, or one of SQLite's own spellings. */
function databaseFile(name) {
  const uri = typeof name === 'string' && /^file:(?:\/\/[^/]*)?([^?#]*)(.*)/.exec(name)
  if (uri && /[?&]mode=(memory|ro)\b/.test(uri[2])) return undefined
  const path = uri ? require('node:querystring').unescape(uri[1]).replace(/^\/(?=[a-z]:)/i, '') : name
  return path === ':memory:' ? undefined : path
}

/** @param {any} name @returns {Error | undefined} The error, if this database may not be opened for writing. */
function vetDatabase(name) {
  const target = targetOf(databaseFile(name))
  const error = vet(target)
  if (target && !rules().stops && !isOwn(target)) tellOfUnguarded('database', target)
  return error
}

/**
 * ATTACH and VACUUM INTO open other files. SQLite asks its authorizer first, with the name if it knows it by then.
 * @param {any} database
 * @param {any} constants
 */
function guardStatements(database, { SQLITE_ATTACH, SQLITE_DENY, SQLITE_OK }) {
  if (!database.setAuthorizer) {
    for (const method of ['exec', 'prepare']) {
      intercept(database, method, (proceed, [sql]) => {
        if (rules().stops && OPENS_ANOTHER_FILE.test(sql)) throw stop('write', UNKNOWN_FILE)
        return proceed()
      })
    }
    return
  }
  /** @param {string | null} name */
  const refusal = (name) => (name === null ? rules().stops && stop('write', UNKNOWN_FILE) : vetDatabase(name))
  intercept(database, 'setAuthorizer', (proceed, [own]) =>
    proceed([
      (/** @type {any[]} */ ...asked) =>
        asked[0] === SQLITE_ATTACH && refusal(asked[1]) ? SQLITE_DENY : own ? own(...asked) : SQLITE_OK,
    ]),
  )
  intercept(database, 'open', (proceed) => {
    proceed()
    database.setAuthorizer(null)
  })
  if (database.isOpen) database.setAuthorizer(null)
}

const sqlite = loadSqlite()
if (sqlite) {
  intercept(sqlite.DatabaseSync.prototype, 'loadExtension', (proceed, [file]) => guardLoad(proceed, file))
  intercept(sqlite, 'backup', (proceed, [, name]) => {
    const error = vet(databaseFile(name))
    return error ? Promise.reject(error) : proceed()
  })
  sqlite.DatabaseSync = new Proxy(sqlite.DatabaseSync, {
    construct(Database, args, target) {
      const error = args[1]?.readOnly ? undefined : vetDatabase(args[0])
      if (error) throw error
      const database = Reflect.construct(Database, args, target)
      if (isDirect()) guardStatements(database, sqlite.constants ?? {})
      return database
    },
  })
}
