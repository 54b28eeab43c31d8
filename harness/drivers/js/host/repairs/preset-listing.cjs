// The executable's packed file system ignores readdir's `withFileTypes`, which the search for presets relies on.
const fs = require('node:fs')
const { join } = require('node:path')

// Node programs that the host starts must not load this file.
delete process.env.NODE_OPTIONS

/** @param {string} parentPath @param {string} name */
function describe(parentPath, name) {
  const stats = fs.statSync(join(parentPath, name))
  return {
    name,
    parentPath,
    isDirectory: () => stats.isDirectory(),
    isFile: () => stats.isFile(),
    isSymbolicLink: () => false,
  }
}

/** @type {(list: (folder: string, options?: any) => Promise<(string | object)[]>) => any} */
const withFileTypes = list => async (/** @type {string} */ folder, /** @type {any} */ options) => {
  const entries = await list(folder, options)
  if (!options?.withFileTypes) return entries
  return entries.map(entry => (typeof entry === 'string' ? describe(folder, entry) : entry))
}

// The executable installs its own readdir after this file has run, so wrap it as it arrives.
let readdir = fs.promises.readdir
Object.defineProperty(fs.promises, 'readdir', {
  configurable: true,
  enumerable: true,
  get: () => readdir,
  set: packed => {
    readdir = withFileTypes(packed)
  },
})
