// Nothing in the host may write outside the run's folder, whoever asks: the host's own work never needs to.
const fs = require('node:fs')
const { devNull } = require('node:os')
const { basename, dirname, isAbsolute, join, relative, resolve, sep } = require('node:path')
const { fileURLToPath } = require('node:url')
const { isDirect } = require('./caller.cjs')
const { intercept, places, refuse, rules, stop } = require('./state.cjs')

const { existsSync, readlinkSync } = fs
const realPath = fs.realpathSync.native
const { O_APPEND, O_CREAT, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants
const HARMLESS = [devNull, '/dev/stdout', '/dev/stderr']
const MOST_LINKS = 40

// Which arguments each function changes. The first kind follows a symbolic link, the second changes the link itself.
const CHANGES_CONTENT = {
  ...{ writeFile: [0], appendFile: [0], truncate: [0], chmod: [0], chown: [0], utimes: [0], copyFile: [1], cp: [1] },
  ...{ write: [0], writev: [0], ftruncate: [0], fchmod: [0], fchown: [0], futimes: [0], link: [0, 1] },
}
const CHANGES_ENTRY = {
  ...{ mkdir: [0], mkdtemp: [0], mkdtempDisposable: [0], rm: [0], rmdir: [0], unlink: [0], rename: [0, 1] },
  ...{ symlink: [1], lchmod: [0], lchown: [0], lutimes: [0] },
}
const HANDLE_METHODS = ['write', 'writev', 'writeFile', 'appendFile', 'truncate', 'chmod', 'chown', 'utimes']

/** @type {Map<number, string>} Files that are open for writing: they may date from before the guard was on. */
const openFiles = new Map()

/**
 * Where a write to this absolute path would land. It need not exist yet.
 * @param {string} path
 * @returns {string}
 */
function landing(path, links = 0) {
  try {
    return realPath(path)
  } catch {
    const entry = dirname(path) === path ? path : join(landing(dirname(path), links), basename(path))
    try {
      return links < MOST_LINKS ? landing(resolve(dirname(entry), readlinkSync(entry)), links + 1) : entry
    } catch {
      return entry
    }
  }
}

/** @param {string} folder @param {string} path */
function holds(folder, path) {
  const way = relative(folder, path)
  return way.split(sep)[0] !== '..' && !isAbsolute(way)
}

/** @param {string} path An absolute path, with no symbolic link in it. */
const isOwn = (path) => holds(places.root, path) && !holds(path, places.guard) && !holds(places.guard, path)

/** @param {any} file A path in any of its forms, a descriptor or a FileHandle. */
function pathOf(file) {
  if (file instanceof URL) return fileURLToPath(file)
  if (typeof file === 'string' || Buffer.isBuffer(file)) return String(file)
  return openFiles.get(file?.fd ?? file)
}

/**
 * @param {any} file
 * @returns {Error | undefined} The error, if the file may not be changed now.
 */
function refusal(file, followsLink = true) {
  const given = pathOf(file)
  const now = given && !HARMLESS.includes(given) && rules()
  if (!now) return undefined
  const path = resolve(given)
  const real = followsLink ? landing(path) : join(landing(dirname(path)), basename(path))
  if (isOwn(real) || now.paths.some((allowed) => holds(allowed, real))) return undefined
  // The host unpacks its native code there when it first needs it.
  return holds(landing(places.hostCache), real) && !isDirect() ? undefined : stop('write', real)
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

for (const [name, changed] of Object.entries({ ...CHANGES_CONTENT, ...CHANGES_ENTRY })) {
  for (const [owner, method, style] of forms(name)) {
    intercept(owner, method, (proceed, args) => {
      if (name === 'mkdir' && existsSync(args[0])) return proceed()
      for (const at of changed) {
        const error = refusal(args[at], name in CHANGES_CONTENT)
        if (error) return refuse(style, error, args)
      }
      return proceed()
    })
  }
}

for (const [owner, method, style] of forms('open')) {
  intercept(owner, method, (proceed, args) => {
    const path = opensForWriting(args[1]) && pathOf(args[0])
    if (!path) return proceed()
    const error = refusal(path)
    if (error) return refuse(style, error, args)
    const keep = (/** @type {any} */ opened) => remember(opened, HARMLESS.includes(path) ? path : resolve(path))
    if (style !== 'callback') return style === 'sync' ? keep(proceed()) : proceed().then(keep)
    const callback = args.at(-1)
    /** @type {(failure: Error | null, descriptor: number) => void} */
    const opened = (failure, descriptor) => (failure ? callback(failure) : callback(null, keep(descriptor)))
    return proceed([...args.slice(0, -1), opened])
  })
}

for (const method of ['close', 'closeSync']) {
  intercept(fs, method, (proceed, [descriptor]) => {
    openFiles.delete(descriptor)
    return proceed()
  })
}

/** @param {any} opened A descriptor or a FileHandle. @param {string} path */
function remember(opened, path) {
  if (isOwn(landing(path))) return opened
  const descriptor = opened.fd ?? opened
  openFiles.set(descriptor, path)
  if (typeof opened === 'number') return opened
  opened.once('close', () => openFiles.delete(descriptor))
  for (const method of HANDLE_METHODS) {
    intercept(opened, method, (proceed) => {
      const error = refusal(path)
      return error ? Promise.reject(error) : proceed()
    })
  }
  return opened
}

module.exports = { isOwn, landing, pathOf, refusal }
