// V8's counts for the installed plugins' code. harness/drivers/coverage.py maps them to the sources.
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import { Session } from 'node:inspector'
import { join } from 'node:path'

const { writeFileSync } = fs
/** @type {{ session: Session, folder: string } | undefined} */
let counting

/** Only code that is compiled from now on is counted by block. @param {string} folder Nothing is counted unless it exists. */
export function watchCoverage(folder) {
  if (counting || !fs.existsSync(folder)) return
  counting = { session: new Session(), folder }
  counting.session.connect()
  counting.session.post('Profiler.enable')
  counting.session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true })
  process.on('exit', keepCoverage)
}

/** Write the counts since the last time. A session in the same thread answers at once. */
export function keepCoverage() {
  if (!counting) return null
  const file = join(counting.folder, `host-${randomUUID()}.json`)
  counting.session.post('Profiler.takePreciseCoverage', (error, taken) => {
    if (error) return
    writeFileSync(file, JSON.stringify(taken.result.filter(({ url }) => /^file:.*\/profiles\/web\/node_modules\//.test(url))))
  })
  return null
}
