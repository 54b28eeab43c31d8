// From a stack frame to the line that the author wrote.
import { readFileSync } from 'node:fs'
import { SourceMap } from 'node:module'
import { dirname, relative, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { packageOf } from './owners.mjs'

/** @import { Frame } from './types.d.ts' */

const LONGEST_LINE = 160

/** @param {string} file */
function read(file) {
  try {
    return readFileSync(file, 'utf8')
  } catch {
    return ''
  }
}

/**
 * @param {string} text
 * @param {number} line
 */
function lineOf(text, line) {
  return text.split(/\r\n|[\n\r\u2028\u2029]/)[line - 1] ?? ''
}

/**
 * The code that ran, from the frame's column on.
 * @param {Frame} frame
 */
export function codeAt({ file, line, column }) {
  return lineOf(read(file), line).slice(column - 1, column + LONGEST_LINE)
}

/**
 * @param {Frame} frame
 * @param {string} text
 */
function original({ file, line, column }, text) {
  const url = [...text.matchAll(/^\/\/[#@] sourceMappingURL=(\S+)/gm)].at(-1)?.[1]
  if (!url) return undefined
  try {
    const inline = /^data:[^,]*;base64,(.*)/.exec(url)?.[1]
    const mapFile = inline ? file : resolve(dirname(file), decodeURI(url))
    const payload = JSON.parse(inline ? Buffer.from(inline, 'base64').toString() : read(mapFile))
    const entry = new SourceMap(payload).findEntry(line - 1, column - 1)
    if (!('originalSource' in entry) || entry.generatedLine !== line - 1) return undefined
    const named = entry.originalSource.replace(/^webpack:\/\/[^/]*\//, '')
    const source = named.startsWith('file:') ? fileURLToPath(named) : resolve(dirname(mapFile), payload.sourceRoot ?? '', named)
    const content = payload.sourcesContent?.[payload.sources.indexOf(entry.originalSource)] ?? read(source)
    return { file: source, line: entry.originalLine + 1, column: entry.originalColumn + 1, text: content }
  } catch {
    // Many packages name a map that they do not ship.
    return undefined
  }
}

/**
 * The file within its package, the line, and what stands there.
 * @param {Frame} frame
 */
export function locate(frame) {
  const built = read(frame.file)
  const { file, line, column, text } = original(frame, built) ?? { ...frame, text: built }
  const code = lineOf(text, line) || lineOf(built, frame.line)
  const start = code.length > LONGEST_LINE ? Math.max(0, column - LONGEST_LINE / 2) : 0
  return {
    file: relative(packageOf(frame.file)?.folder ?? '', file).replaceAll('\\', '/'),
    line,
    code: code.slice(start, start + LONGEST_LINE).trim(),
  }
}
