// The host stores whatever `render` returns. Malformed content breaks the session later, with an error that names no tool.
import { toJson } from './journal.mjs'

/** @import { Host } from './types.d.ts' */

const LONGEST_SAMPLE = 200

/** A plugin may have types of its own. @param {Host} block */
function isBlock(block) {
  return typeof block?.type === 'string' && (block.type !== 'text' || typeof block.text === 'string')
}

/**
 * Fail the call that it comes from, while the guard is on. Otherwise a call shows what a user would meet.
 * @param {unknown} content
 */
export function vetContent(content) {
  if (Array.isArray(content) && content.every(isBlock)) return content
  if (!Reflect.get(globalThis, Symbol.for('dsh-e2e.isGuarding'))?.()) return content
  const sample = content instanceof Promise ? 'a promise' : String(toJson(content)).slice(0, LONGEST_SAMPLE)
  throw new Error(`it gave ${sample}, where the host needs a list such as [{ type: 'text', text: 'a string' }]`)
}
