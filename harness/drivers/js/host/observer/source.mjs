// From a stack frame to the line that the author wrote.
import fs from 'node:fs'
import { SourceMap } from 'node:module'
import { dirname, relative, resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { packageOf } from './owners.mjs'

/** @import { Frame } from './types.d.ts' */

const LONGEST_LINE = 160

// Taken before anything of ours watches it.
const { readFileSync } = fs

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

/** @type {WeakMap<Frame, number>} */
const offsets = new WeakMap()

/**
 * Where the frame stands in its file, counted as V8 counts for coverage.
 * @param {Frame} frame
 */
export function offsetOf(frame) {
  if (!offsets.has(frame)) {
    const lineEnd = [...read(frame.file).matchAll(/\r\n|[\n\r\u2028\u2029]/g)][frame.line - 2]
    offsets.set(frame, (lineEnd ? lineEnd.index + lineEnd[0].length : 0) + frame.column - 1)
  }
  return offsets.get(frame) ?? 0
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

/** @type {Map<string, {file: string, line: number, code: string}>} A bundle's map takes long to read. */
const places = new Map()

/**
 * The file within its package, the line, and what stands there.
 * @param {Frame} frame
 */
export function locate(frame) {
  const key = `${frame.file}:${frame.line}:${frame.column}`
  const place = places.get(key) ?? placeOf(frame)
  places.set(key, place)
  return place
}

/** @param {Frame} frame */
function placeOf(frame) {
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
