// We run inside the host's and the plugins' calls, which must not fail for our sake. What we then miss is written down.
import { append } from './journal.mjs'

const MOST_KINDS = 20
const OWN_PLACE = /[\\/](observer(?:[\\/]\w+)?\.mjs:\d+)/

/** @type {Set<string>} */
const told = new Set()

/** @param {unknown} error */
export function noteFailure(error) {
  const text = error instanceof Error ? `${error} at ${OWN_PLACE.exec(String(error.stack))?.[1] ?? 'an unknown line'}` : 'an unknown error'
  if (told.has(text) || told.size >= MOST_KINDS) return
  told.add(text)
  append('observer-failures', { error: text })
}

/**
 * The same function, which gives undefined where it would throw.
 * @template {(...args: any[]) => any} Work
 * @param {Work} work
 * @returns {(...args: Parameters<Work>) => ReturnType<Work> | undefined}
 */
export function contained(work) {
  return (...args) => {
    try {
      return work(...args)
    } catch (error) {
      noteFailure(error)
    }
  }
}
