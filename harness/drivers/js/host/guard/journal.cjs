// What plugins do towards the outside. harness/evidence/guard.py describes the records.
const { originOf } = require('./caller.cjs')
const { places, rules, writeUnwatched } = require('./state.cjs')

/** @import { Origin } from './caller.cjs' */
/** @typedef {'write' | 'program' | 'input' | 'signal' | 'connection' | 'addon'} Kind */

const MARK = 'stopped by dsh-e2e'
const DEEPEST_CAUSE = 10
// After so many records, one line of code in one call is taken for a loop, and gets one only now and then.
const MOST_IN_FULL = 500
const LOOP_MS = 200

/** @type {Map<string, {count: number, last: number}>} */
const repeats = new Map()

/**
 * @param {Kind} kind
 * @param {string} target
 * @param {'stopped' | 'sandboxed' | 'allowed' | 'injected'} outcome
 * @param {Origin} origin
 */
function record(kind, target, outcome, origin = originOf()) {
  const key = [kind, outcome, origin.file, origin.line].join()
  const { count, last } = repeats.get(key) ?? { count: 0, last: 0 }
  const now = Date.now()
  if (count >= MOST_IN_FULL && now - last < LOOP_MS) return
  repeats.set(key, { count: count + 1, last: now })
  try {
    writeUnwatched(places.journal, 'a', `${JSON.stringify({ time: now / 1000, kind, target, outcome, ...origin })}\n`)
  } catch {
    // We run inside the plugin's calls, which must not fail for our sake.
  }
}

/**
 * Record what goes through, on a host that is or was guarded.
 * @param {Kind} kind
 * @param {string} target
 * @param {Origin} [origin]
 */
function allow(kind, target, origin) {
  if (rules().records) record(kind, target, 'allowed', origin)
}

/** The error that a plugin gets in the place of what is stopped. @param {Kind} kind @param {string} target */
const stopError = (kind, target) => Object.assign(new Error(`${MARK}: ${kind} ${target}`), { code: 'ERR_ACCESS_DENIED' })

/**
 * Record what is stopped, and give its error.
 * @param {Kind} kind
 * @param {string} target
 * @param {Origin} [origin]
 */
function stop(kind, target, origin) {
  record(kind, target, 'stopped', origin)
  return stopError(kind, target)
}

/** @param {any} error */
function isStop(error) {
  for (let depth = 0; error && depth < DEEPEST_CAUSE; depth++, error = error.cause) {
    if ([error, error.message].some((text) => typeof text === 'string' && text.includes(MARK))) return true
  }
  return false
}

module.exports = { allow, endCall: () => repeats.clear(), isStop, record, stop, stopError }
