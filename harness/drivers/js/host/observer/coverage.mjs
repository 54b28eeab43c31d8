// V8's counts for the installed plugins' code. harness/drivers/coverage.py maps them to the sources.
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import { Session } from 'node:inspector'
import { join, relative } from 'node:path'
import { fileURLToPath } from 'node:url'
import { sites } from './errors.mjs'
import { packageOf } from './owners.mjs'
import { offsetOf } from './source.mjs'

/** @import { Profiler } from 'node:inspector' */

const { appendFileSync } = fs
const INSTALLED = /^file:.*\/profiles\/web\/node_modules\//
const MOST_FUNCTIONS = 200

/** @type {{ session: Session, file: string } | undefined} */
let counting
/** @type {Map<string, Uint8Array>} For each function that has run, a 1 at each character that has. */
const everRan = new Map()

/** Only code that is compiled from now on is counted by block. @param {string} folder Nothing is counted unless it exists. */
export function watchCoverage(folder) {
  if (counting || !fs.existsSync(folder)) return
  counting = { session: new Session(), file: join(folder, `host-${randomUUID()}.jsonl`) }
  counting.session.connect()
  counting.session.post('Profiler.enable')
  counting.session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true })
  process.on('exit', take)
}

/** Write the counts since the last time, and give them. A session in the same thread answers at once. */
function take() {
  /** @type {Profiler.ScriptCoverage[]} */
  let scripts = []
  counting?.session.post('Profiler.takePreciseCoverage', (error, taken) => {
    if (!error) scripts = taken.result.filter(({ url }) => INSTALLED.test(url))
  })
  if (counting && scripts.length > 0) appendFileSync(counting.file, `${JSON.stringify(scripts)}\n`)
  return scripts
}

/**
 * A 1 at each character of the function that ran. Inner ranges come after those that hold them.
 * @param {Profiler.CoverageRange[]} ranges
 */
function painted(ranges) {
  const { startOffset: start = 0, endOffset: end = 0 } = ranges[0] ?? {}
  const ran = new Uint8Array(end - start)
  for (const range of ranges) ran.fill(range.count > 0 ? 1 : 0, range.startOffset - start, range.endOffset - start)
  return ran
}

/**
 * Whether the innermost function that holds this place got as far as its block.
 * @param {Profiler.FunctionCoverage[]} functions
 * @param {number} offset
 */
function hasReached(functions, offset) {
  const around = functions.flatMap(({ ranges }) => ranges).filter((each) => each.startOffset <= offset && offset < each.endOffset)
  return (around.toSorted((a, b) => a.endOffset - a.startOffset - (b.endOffset - b.startOffset))[0]?.count ?? 0) > 0
}

/**
 * What has run of one plugin since the last look: how much of it for the first time, in which functions, and whether
 * it got to the places where the engine has raised errors before.
 * @param {{plugin?: string, is_aside?: boolean}} question What runs aside, as in an experiment, is still new afterwards.
 */
export function entered({ plugin, is_aside: isAside }) {
  const found = { first_time: 0, functions: /** @type {object[]} */ ([]), reached: /** @type {string[]} */ ([]) }
  for (const { url, functions } of take()) {
    const path = fileURLToPath(url.split('?')[0] ?? '')
    const owner = packageOf(path)
    if (!owner || owner.name !== plugin) continue
    for (const { ranges } of functions.filter((each) => each.ranges[0]?.count)) {
      const { startOffset: start = 0, endOffset: end = 0 } = ranges[0] ?? {}
      const now = painted(ranges)
      const key = `${path} ${start} ${end}`
      const before = (isAside ? everRan.get(key)?.slice() : everRan.get(key)) ?? new Uint8Array(now.length)
      if (!isAside) everRan.set(key, before)
      let unentered = 0
      for (let at = 0; at < now.length; at++) {
        if (now[at] && !before[at]) found.first_time += 1
        before[at] ||= now[at] ?? 0
        if (!before[at]) unentered += 1
      }
      const file = relative(owner.folder, path).replaceAll('\\', '/')
      if (found.functions.length < MOST_FUNCTIONS) found.functions.push({ file, start, end, unentered })
    }
    for (const [site, frame] of sites) {
      if (frame.file === path && hasReached(functions, offsetOf(frame))) found.reached.push(site)
    }
  }
  return found
}
