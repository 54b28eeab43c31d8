// Every way in which Node changes a file: stop it outside the run's folder, record it, or fail it on request.
const fs = require('node:fs')
const { constants } = require('node:os')
const { join } = require('node:path')
const { askedBy, callers, isPluginFile, originOf } = require('./caller.cjs')
const { allow, record } = require('./journal.cjs')
const { holds, isByPlugin, isOwn, refusal, targetOf } = require('./paths.cjs')
const { intercept, places, refuse, rules } = require('./state.cjs')

/** @import { Origin } from './caller.cjs' */
/** @typedef {{target: string, origin?: Origin}} OpenFile `origin` is there if a plugin opened it. */

const { existsSync, unlinkSync } = fs
const { O_APPEND, O_CREAT, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants
const FAULT_TOKEN = join(places.guard, 'fail-next-write')

// Which arguments each function changes. The first two kinds follow a symbolic link, the last changes the link itself.
const STORES = { writeFile: [0], appendFile: [0], copyFile: [1], cp: [1], write: [0], writev: [0] }
const ALTERS = {
  ...{ truncate: [0], chmod: [0], chown: [0], utimes: [0], link: [0, 1] },
  ...{ ftruncate: [0], fchmod: [0], fchown: [0], futimes: [0] },
}
const CHANGES_ENTRY = {
  ...{ mkdir: [0], mkdtemp: [0], mkdtempDisposable: [0], rm: [0], rmdir: [0], unlink: [0], rename: [0, 1] },
  ...{ symlink: [1], lchmod: [0], lchown: [0], lutimes: [0] },
}
const HANDLE_METHODS = ['write', 'writev', 'writeFile', 'appendFile', 'truncate', 'chmod', 'chown', 'utimes']

/** @type {Map<number, OpenFile>} Files that are open for writing: they may date from before the guard was on. */
const openFiles = new Map()
// Node makes one of these functions out of others, and the plugin has asked only once.
let depth = 0

/** @param {string} target @returns {Origin | undefined} Who writes, if it is a plugin's own code and worth a record. */
function writerOf(target) {
  if (depth > 0 || !rules().records || places.evidence.some((folder) => holds(folder, target))) return undefined
  const [nearest] = callers()
  return (nearest ? isPluginFile(nearest) : askedBy.getStore()?.file) ? originOf() : undefined
}

/** @param {OpenFile} file @returns {Error | undefined} The error of a full disk, if the driver has asked for one. */
function injectedFault({ target, origin }) {
  if (!origin || !isOwn(target) || !existsSync(FAULT_TOKEN)) return undefined
  try {
    // Of several threads, only one can do this.
    unlinkSync(FAULT_TOKEN)
  } catch {
    return undefined
  }
  record('write', target, 'injected', origin)
  const facts = { code: 'ENOSPC', errno: -constants.errno.ENOSPC, syscall: 'write' }
  return Object.assign(new Error('ENOSPC: no space left on device, write'), facts)
}

/** @param {OpenFile} file @param {boolean} stores Whether it takes space. */
function vetOpen(file, stores) {
  return refusal(file.target, file.origin) ?? (stores && depth === 0 ? injectedFault(file) : undefined)
}

/**
 * @param {any} file A path in any of its forms, a descriptor or a FileHandle.
 * @returns {Error | undefined} The error, if the change is not to be made.
 */
function vet(file, { stores = false, followsLink = true } = {}) {
  const open = openFiles.get(file?.fd ?? file)
  if (open) return vetOpen(open, stores)
  const target = rules().records ? targetOf(file, followsLink) : undefined
  if (!target) return undefined
  const origin = writerOf(target)
  const error = refusal(target) ?? (stores ? injectedFault({ target, origin }) : undefined)
  if (origin && !error) allow('write', target, origin)
  return error
}

/** @param {any} flags */
function opensForWriting(flags) {
  if (typeof flags === 'number') return (flags & (O_WRONLY | O_RDWR | O_CREAT | O_TRUNC | O_APPEND)) !== 0
  return typeof flags === 'string' && /[wa+]/.test(flags)
}

/** @type {(name: string) => [object, string, 'sync' | 'callback' | 'promise'][]} */
const forms = (name) => [
  [fs, `${name}Sync`, 'sync'],
  [fs, name, 'callback'],
  [fs.promises, name, 'promise'],
]

for (const [name, changed] of Object.entries({ ...STORES, ...ALTERS, ...CHANGES_ENTRY })) {
  const manner = { stores: name in STORES, followsLink: !(name in CHANGES_ENTRY) }
  for (const [owner, method, style] of forms(name)) {
    intercept(owner, method, (proceed, args) => {
      if (name === 'mkdir' && existsSync(args[0])) return proceed()
      for (const at of changed) {
        const error = vet(args[at], manner)
        if (error) return refuse(style, error, args)
      }
      depth += 1
      try {
        return proceed()
      } finally {
        depth -= 1
      }
    })
  }
}

for (const [owner, method, style] of forms('readFile')) {
  intercept(owner, method, (proceed, args) => {
    const error = opensForWriting(args[1]?.flag) && vet(args[0])
    return error ? refuse(style, error, args) : proceed()
  })
}

for (const [owner, method, style] of forms('open')) {
  intercept(owner, method, (proceed, args) => {
    const target = opensForWriting(args[1]) && targetOf(args[0])
    if (!target) return proceed()
    const error = vet(target, { stores: true })
    if (error) return refuse(style, error, args)
    const file = { target, origin: writerOf(target) }
    const keep = (/** @type {any} */ opened) => remember(opened, file)
    if (style !== 'callback') return style === 'sync' ? keep(proceed()) : proceed().then(keep)
    const callback = args.at(-1)
    /** @type {(failure: Error | null, descriptor: number) => void} */
    const opened = (failure, descriptor) => (failure ? callback(failure) : callback(null, keep(descriptor)))
    return proceed([...args.slice(0, -1), opened])
  })
}

// A stream opens its file after the plugin has left the stack.
intercept(fs, 'createWriteStream', (proceed) => {
  return rules().records && isByPlugin() ? askedBy.run(originOf(), proceed) : proceed()
})

for (const method of ['close', 'closeSync']) {
  intercept(fs, method, (proceed, [descriptor]) => {
    openFiles.delete(descriptor)
    return proceed()
  })
}

/** @param {any} opened A descriptor or a FileHandle. @param {OpenFile} file */
function remember(opened, file) {
  if (isOwn(file.target) && !file.origin) return opened
  const descriptor = opened.fd ?? opened
  openFiles.set(descriptor, file)
  if (typeof opened === 'number') return opened
  opened.once('close', () => openFiles.delete(descriptor))
  for (const method of HANDLE_METHODS) {
    intercept(opened, method, (proceed) => {
      const error = vetOpen(file, method in STORES)
      return error ? Promise.reject(error) : proceed()
    })
  }
  return opened
}

/**
 * @param {any} owner
 * @param {string} method A function that writes in native code, and throws its errors.
 * @param {(args: any[]) => unknown} pathOf
 */
function guardWriter(owner, method, pathOf) {
  intercept(owner, method, (proceed, args) => {
    const error = vet(pathOf(args))
    if (error) throw error
    return proceed()
  })
}

guardWriter(process.report, 'writeReport', ([name]) => {
  const file = typeof name === 'string' ? name : process.report.filename || 'report.json'
  return process.report.directory ? join(process.report.directory, file) : file
})
guardWriter(require('node:v8'), 'writeHeapSnapshot', ([name]) => name ?? 'Heap.heapsnapshot')
guardWriter(require('node:module'), 'enableCompileCache', ([folder]) => folder?.directory ?? folder)

module.exports = { vet }
