// The folder that the guard shares with its driver, harness/drivers/host/guard.py. Files reach every thread, and
// outlive the host.
const { closeSync, openSync, readSync, renameSync, writeSync } = require('node:fs')
const { join } = require('node:path')
const { getEnvironmentData, setEnvironmentData, threadId } = require('node:worker_threads')

/**
 * @typedef {object} Rules
 * @property {boolean} stops  Whether the guard is on.
 * @property {boolean} records  Whether what goes through is recorded too.
 * @property {boolean} answers  Whether the stand-in answers for every origin that would be stopped.
 * @property {boolean} keepsHost  Whether a plugin that ends the host is taken to mean it, and is stopped.
 * @property {string[]} paths  Further folders and files that may be written.
 * @property {string[]} programs
 * @property {string[]} hosts  Each `host` or `host:port`.
 * @property {boolean} unguarded
 * @property {number[]} ports  Where the run's own servers listen.
 * @property {string[]} canned  Each `host:port` that the stand-in answers for.
 * @property {number} standIn  Its port.
 * @property {string[]} sandbox  The words that start a program in the sandbox, if this system has one.
 */

/**
 * @typedef {object} Places
 * @property {string} root
 * @property {string} guard
 * @property {string} plugins
 * @property {string} hostCache
 * @property {string} journal
 * @property {string[]} evidence  The folders that the observer writes to.
 * @property {string} python
 * @property {string[]} ownScripts  Those that this Python runs as the run's own engines and witnesses.
 */

const VARIABLE = 'DSH_E2E_GUARD'
const NEWLINE = 10

const setting = process.env[VARIABLE] ?? String(getEnvironmentData(VARIABLE))
setEnvironmentData(VARIABLE, setting)
delete process.env[VARIABLE]

/** @type {Places} */
const places = JSON.parse(setting)
const rulesFile = openSync(join(places.guard, 'rules.jsonl'), 'r')
const piece = Buffer.alloc(1 << 16)
let unread = Buffer.alloc(0)
let position = 0
/** @type {Rules} */
let latest

/** The driver only appends, and the last whole line counts. So a look costs one empty read while nothing changes. */
function rules() {
  try {
    for (let size = readOn(); size > 0; size = readOn()) {
      position += size
      unread = Buffer.concat([unread, piece.subarray(0, size)])
      const end = unread.lastIndexOf(NEWLINE)
      if (end < 0) continue
      const line = unread.subarray(unread.lastIndexOf(NEWLINE, end - 1) + 1, end)
      unread = unread.subarray(end + 1)
      latest = JSON.parse(String(line))
    }
  } catch (error) {
    if (!latest) throw error
  }
  return latest
}

const readOn = () => readSync(rulesFile, piece, 0, piece.length, position)

/**
 * Write with the functions that Node had before we wrapped them.
 * @param {string} path
 * @param {'w' | 'a'} flag
 * @param {string} text
 */
function writeUnwatched(path, flag, text) {
  const descriptor = openSync(path, flag)
  try {
    writeSync(descriptor, text)
  } finally {
    closeSync(descriptor)
  }
}

/**
 * Leave word of a lasting state of this host, in a file of its own.
 * @param {string} name
 * @param {object} content
 */
function tell(name, content) {
  const draft = join(places.guard, `draft-${threadId}`)
  writeUnwatched(draft, 'w', JSON.stringify(content))
  renameSync(draft, join(places.guard, name))
}

/**
 * Put `handle` in the place of a method, if this Node has it. A proxy keeps what `util.promisify` looks for.
 * @param {any} owner
 * @param {string} name
 * @param {(proceed: (args?: any[]) => any, args: any[], self: any) => any} handle
 */
function intercept(owner, name, handle) {
  if (typeof owner?.[name] !== 'function') return
  owner[name] = new Proxy(owner[name], {
    apply: (method, self, args) => handle((changed = args) => Reflect.apply(method, self, changed), args, self),
  })
}

/**
 * Fail a call in the way that its caller expects.
 * @param {'sync' | 'callback' | 'promise'} style
 * @param {Error} error
 * @param {any[]} args
 */
function refuse(style, error, args) {
  if (style === 'promise') return Promise.reject(error)
  const callback = style === 'callback' && args.findLast((argument) => typeof argument === 'function')
  if (!callback) throw error
  return process.nextTick(callback, error)
}

module.exports = { intercept, places, refuse, rules, tell, writeUnwatched }
