// What the host runs unasked, such as a listener or a part of the prompt: where each stands, and how its runs go.
import { AsyncLocalStorage } from 'node:async_hooks'
import { isGeneratorObject } from 'node:util/types'
import { nearestForeignFrame } from './owners.mjs'
import { locate } from './source.mjs'

/** @import { Frame, Host, Registration } from './types.d.ts' */
/** @typedef {{runs: number, troubled: number, text: string, frame?: Frame}} Tally */
/** @typedef {{registration: Registration, frame?: Frame, function: string, tallies: Map<string, Tally>, logs_opened: number, scans: number}} Callback */
/** @typedef {{callback: Callback, tally: Tally, isTroubled?: boolean, logs?: Set<string>}} Run */

const MOST_SUBJECTS = 100
// A run that opens so many stored logs goes through them all.
const MANY_LOGS = 100
/** @type {Map<string, Callback>} */
const known = new Map()
/** @type {AsyncLocalStorage<Run | undefined>} */
const running = new AsyncLocalStorage()

export const currentRun = () => running.getStore()

/** What comes behind a listener's `next()` is no part of its run. @param {() => Host} work */
export const outsideRun = (work) => running.run(undefined, work)

/**
 * To be called while the plugin registers it. What one line registers again, as for each agent, counts once.
 * @param {Registration} registration
 * @param {Function} given
 */
export function callbackFor(registration, given) {
  const frame = nearestForeignFrame()
  const key = JSON.stringify([registration.plugin, registration.kind, registration.name, frame?.text, given.name])
  const callback = known.get(key) ?? { registration, frame, function: String(given.name), tallies: new Map(), logs_opened: 0, scans: 0 }
  known.set(key, callback)
  return callback
}

/**
 * Most listeners act on only one type of row, one tool or the first step of a turn, so each is counted apart.
 * @param {Host[]} args
 */
function subjectOf([first, second]) {
  try {
    const subject = [second?.type, first?.name, first?.status].find((each) => typeof each === 'string')
    return subject ?? (first?.step > 1 ? 'a later step of a turn' : '')
  } catch {
    return ''
  }
}

/**
 * All that the work starts belongs to the run, also what goes on after it has returned.
 * @param {Callback} callback
 * @param {Host[]} args
 * @param {() => Host} work
 */
export function asRun(callback, args, work) {
  const subject = subjectOf(args)
  const tally = callback.tallies.get(subject) ?? { runs: 0, troubled: 0, text: '' }
  if (callback.tallies.size < MOST_SUBJECTS) callback.tallies.set(subject, tally)
  tally.runs += 1
  const run = { callback, tally }
  const result = running.run(run, work)
  if (isGeneratorObject(result)) {
    const next = result.next.bind(result)
    result.next = (...sent) => running.run(run, () => next(...sent))
  }
  return result
}

/**
 * The run that is under way has logged or thrown an error.
 * @param {string} plugin
 * @param {string} text
 * @param {Frame} [frame]
 */
export function noteTrouble(plugin, text, frame) {
  const run = currentRun()
  if (!run || run.isTroubled || run.callback.registration.plugin !== plugin) return
  run.isTroubled = true
  Object.assign(run.tally, { troubled: run.tally.troubled + 1, text, frame: frame ?? nearestForeignFrame() })
}

/** @param {string} path that of a session's log, which is being opened */
export function noteOpenedLog(path) {
  const run = currentRun()
  if (!run || run.logs?.has(path)) return
  run.logs = (run.logs ?? new Set()).add(path)
  run.callback.logs_opened += 1
  if (run.logs.size === MANY_LOGS) run.callback.scans += 1
}

/** @param {{plugin: string}} question */
export function callbacks({ plugin }) {
  const own = [...known.values()].filter(({ registration }) => registration.plugin === plugin)
  return own.map(({ registration: { kind, name }, frame, tallies, ...facts }) => ({
    kind,
    name,
    ...facts,
    ...(frame && { ...locate(frame), site: `${frame.line}:${frame.column}` }),
    runs: [...tallies].map(([subject, { runs, troubled, text, frame: logger }]) => (
      { subject, count: runs, troubled, text, ...(logger && locate(logger)) }
    )),
  }))
}
