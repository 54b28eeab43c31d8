// The only row of a profile of its own: it tells what the host's modules export to a plugin, and ends the host.
import { writeFileSync } from 'node:fs'

const ABSENT = ['ERR_MODULE_NOT_FOUND', 'ERR_PACKAGE_PATH_NOT_EXPORTED']

/**
 * @param {unknown} _ctx
 * @param {{modules: string[], answer: string}} config
 */
export async function apply(_ctx, { modules, answer }) {
  /** @type {Record<string, string[] | null>} */
  const exported = {}
  for (const specifier of modules) {
    try {
      exported[specifier] = Object.keys(await import(specifier))
    } catch (error) {
      // A module that is there but does not load is no fault of those who import it, so nothing is said of it.
      const { code = '', message } = /** @type {NodeJS.ErrnoException} */ (error)
      if (ABSENT.includes(code) && message.includes('exports.mjs')) exported[specifier] = null
    }
  }
  writeFileSync(answer, JSON.stringify(exported))
  process.exit(0)
}
