// A host that starts before its home is ready. It imports its own rows, and runs none of them until it is let go.
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { watchCoverage } from './observer/coverage.mjs'

/** @import { Host } from './observer/types.d.ts' */

const POLL_MS = 10
const HOSTS_OWN = /^(cordis:|@deepseek-ai\/)/
let isHeld = false

/**
 * The patch calls this while the loader reads the first rows.
 * @param {Host} loader
 * @param {{folder: string, mark: string, line: string}} order The host waits for as long as the file `mark` exists.
 */
export function hold(loader, { folder, mark, line }) {
  if (isHeld) return
  isHeld = true
  const letGo = new Promise((resolve) => {
    const poll = setInterval(() => existsSync(join(folder, mark)) || resolve(clearInterval(poll)), POLL_MS)
  }).then(() => watchCoverage(join(folder, 'coverage')))
  /** @type {Promise<unknown>[]} */
  const imports = []
  let tree = loader
  while (!Object.hasOwn(tree, 'import')) tree = Object.getPrototypeOf(tree)
  const load = tree.import
  tree.import = async function (/** @type {[string]} */ ...args) {
    const early = HOSTS_OWN.test(args[0]) ? load.apply(this, args) : undefined
    imports.push(early)
    await Promise.allSettled([early, letGo])
    return early ?? load.apply(this, args)
  }
  letGo.then(() => { tree.import = load })
  setImmediate(() => Promise.allSettled(imports).then(() => console.log(line)))
}
