// The folder that the guard shares with its driver, harness/drivers/host/guard.py. Files reach every thread, and
// outlive the host.
const { createHash } = require('node:crypto')
const { existsSync, readFileSync, renameSync, utimesSync, writeFileSync } = require('node:fs')
const { join } = require('node:path')
const { getEnvironmentData, setEnvironmentData, threadId } = require('node:worker_threads')

/**
 * @typedef {object} Rules
 * @property {string[]} paths  Further folders and files that may be written.
 * @property {string[]} programs
 * @property {string[]} hosts  Each `host` or `host:port`.
 * @property {boolean} unguarded
 * @property {number[]} ports  Where the run's own servers listen.
 * @property {Record<string, number>} canned  `host:port` -> the loopback port that answers in its place.
 */

const MARK = 'stopped by dsh-e2e'
const VARIABLE = 'DSH_E2E_GUARD'
const DEEPEST_CAUSE = 10

const setting = process.env[VARIABLE] ?? String(getEnvironmentData(VARIABLE))
setEnvironmentData(VARIABLE, setting)
delete process.env[VARIABLE]

/** @type {{root: string, guard: string, plugins: string, hostCache: string}} */
const places = JSON.parse(setting)
const rulesFile = join(places.guard, 'rules.jsonl')
let isTelling = false

/** @returns {Rules | undefined} Nothing while the guard is off. */
function rules() {
  if (isTelling || !existsSync(rulesFile)) return undefined
  try {
    const lastWholeLine = readFileSync(rulesFile, 'utf8').split('\n').at(-2)
    return JSON.parse(String(lastWholeLine))
  } catch (error) {
    if (existsSync(rulesFile)) throw error
    return undefined
  }
}

/**
 * One file for each thing, so that a loop of attempts leaves one record.
 * @param {'stopped' | 'unguarded' | 'ready'} list
 * @param {object} record
 */
function tell(list, record) {
  const text = JSON.stringify(record)
  const draft = join(places.guard, `draft-${threadId}`)
  isTelling = true
  try {
    writeFileSync(draft, text)
    // The driver orders them by time, and the file system's own clock gives several in a row the same.
    const seconds = (performance.timeOrigin + performance.now()) / 1000
    utimesSync(draft, seconds, seconds)
    renameSync(draft, join(places.guard, `${list}-${createHash('sha256').update(text).digest('hex').slice(0, 16)}`))
  } finally {
    isTelling = false
  }
}

/**
 * Record what is stopped, and give the error that the plugin gets in its place.
 * @param {'write' | 'program' | 'input' | 'signal' | 'connection' | 'addon'} kind
 * @param {string} target
 */
function stop(kind, target) {
  tell('stopped', { kind, target })
  return Object.assign(new Error(`${MARK}: ${kind} ${target}`), { code: 'ERR_ACCESS_DENIED' })
}

/** @param {any} error */
function isStop(error) {
  for (let depth = 0; error && depth < DEEPEST_CAUSE; depth++, error = error.cause) {
    if ([error, error.message].some((text) => typeof text === 'string' && text.includes(MARK))) return true
  }
  return false
}

/**
 * Put `handle` in the place of a method, if this Node has it. A proxy keeps what `util.promisify` looks for.
 * @param {any} owner
 * @param {string} name
 * @param {(proceed: (args?: any[]) => any, args: any[], self: any) => any} handle
 */
function intercept(owner, name, handle) {
  if (typeof owner[name] !== 'function') return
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

module.exports = { intercept, isStop, places, refuse, rules, stop, tell }
