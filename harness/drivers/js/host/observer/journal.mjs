// Files, not answers to questions: what happened just before the host died can still be read.
import fs from 'node:fs'
import { join } from 'node:path'

const { appendFileSync } = fs
let folder = ''

/** @param {string} path */
export function keepJournalsIn(path) {
  folder = path
}

/**
 * @param {string} journal
 * @param {object} record
 */
export function append(journal, record) {
  try {
    appendFileSync(join(folder, `${journal}.jsonl`), `${toJson({ time: Date.now() / 1000, ...record })}\n`)
  } catch {
    // We run inside the plugin's calls, which must not fail for our sake.
  }
}

/**
 * A plugin's text may hold half of a surrogate pair, which is no valid UTF-8.
 * @param {unknown} value
 */
export function toJson(value) {
  return JSON.stringify(value, (_key, item) => (typeof item === 'string' ? item.toWellFormed() : item))
}
