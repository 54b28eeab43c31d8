// A plugin's programs run in the sandbox or not at all. It may not hand work to one that it started outside the
// sandbox, or signal one that is not its own.
const childProcess = require('node:child_process')
const { accessSync, constants, statSync } = require('node:fs')
const { basename, delimiter, join, resolve, win32 } = require('node:path')
const { isMainThread } = require('node:worker_threads')
const { callers, isDirect, isForPlugin, opensOnDesktop, originOf } = require('./caller.cjs')
const { allow, record, stop } = require('./journal.cjs')
const { intercept, places, rules } = require('./state.cjs')

/** @typedef {{file: string, args: string[], cwd?: string, envPairs?: string[]}} Launch `args` begin with its name. */

const SHELLS = ['sh', 'bash', 'dash', 'zsh', 'cmd', 'powershell', 'pwsh']
const RUNS_LINE = /^(-l?c|\/c|-command)$/i
const MORE_THAN_ONE_COMMAND = /[;&|<>`\n(]/
// These also run helpers of their own, and remember a failure. services.cjs judges what they are asked to start.
const PROCESS_SERVICES = /[\\/]@deepseek-ai[\\/](dsh-(subprocess|sandbox)|node-addon-system)/
const NOT_FOUND = 127

/** @type {Set<number | undefined>} */
const pluginChildren = new Set()
const services = { guarded: false }

/** @param {string} file */
const stem = (file) =>
  win32
    .basename(file)
    .toLowerCase()
    .replace(/\.(exe|cmd|bat|com)$/, '')

/**
 * The program that a shell's line runs, or the shell if the line does more than run one program.
 * @param {string} line
 * @param {string} shell
 */
function programOfLine(line, shell) {
  const first = /^\s*(?:"([^"]+)"|'([^']+)'|(\S+))/.exec(line)
  return first && !MORE_THAN_ONE_COMMAND.test(line) ? (first[1] ?? first[2] ?? first[3]) : shell
}

/** @param {string[]} argv It may begin with the program of the host's own sandbox. */
function programOf(argv) {
  const isWrapped = SHELLS.includes(stem(argv[0])) || argv.includes('--')
  const shell = isWrapped && RUNS_LINE.test(argv.at(-2) ?? '') && argv.find((word) => SHELLS.includes(stem(word)))
  if (!shell) return argv[0]
  const line = argv[argv.length - 1]
  return programOfLine(stem(shell) === 'cmd' ? line.replace(/^"(.*)"$/s, '$1') : line, shell)
}

/** @param {Launch} launch */
const wordsOf = ({ file, args }) => [file, ...args.slice(1)]

/** @param {Launch} launch */
function isFree(launch) {
  const { stops, programs } = rules()
  const program = programOf(wordsOf(launch))
  const isRunsOwn = program === places.python && places.ownScripts.some((each) => launch.args.join().includes(each))
  return !stops || isRunsOwn || programs.includes(stem(program))
}

/** @param {Launch} launch @returns {string | undefined} The file that the system would start. */
function find({ file, cwd, envPairs }) {
  const path = envPairs?.findLast((pair) => pair.startsWith('PATH='))?.slice('PATH='.length) ?? '/usr/bin:/bin'
  const candidates = (file.includes('/') ? [''] : path.split(delimiter)).map((folder) => resolve(cwd ?? '', folder, file))
  return candidates.find((candidate) => {
    try {
      accessSync(candidate, constants.X_OK)
      return statSync(candidate).isFile()
    } catch {
      return false
    }
  })
}

/** @param {Launch} launch */
const asMissing = (launch) => ({ ...launch, file: join(places.guard, 'not-installed', basename(launch.file)) })

/**
 * The host's bubblewrap cannot start inside ours, which takes its place.
 * @param {Launch} launch
 * @returns {Launch}
 */
function withoutHostsSandbox(launch) {
  const args = launch.args.slice(launch.args.indexOf('--') + 1)
  return stem(launch.file) === 'bwrap' && !isFree(launch) ? { ...launch, file: args[0], args } : launch
}

/**
 * Decide and record what becomes of a program that a plugin starts.
 * @param {Launch} launch
 * @returns {{launch: Launch, error?: Error, isFree?: boolean}} What to start in its place.
 */
function admit(launch) {
  const name = stem(programOf(wordsOf(launch)))
  if (isFree(launch)) {
    allow('program', name)
    return { launch, isFree: true }
  }
  const { sandbox } = rules()
  if (sandbox.length === 0) return { launch: asMissing(launch), error: stop('program', name) }
  const file = find(launch)
  // The system says why a path cannot be started.
  if (!file) return { launch: launch.file.includes('/') ? launch : asMissing(launch) }
  const origin = originOf()
  record('program', name, 'sandboxed', origin)
  const args = [...sandbox, JSON.stringify({ target: name, ...origin }), file, ...launch.args]
  return { launch: { ...launch, file: args[0], args } }
}

/**
 * @param {any} channel What a plugin writes to, to reach a program that it has started outside the sandbox.
 * @param {string} method
 * @param {Launch} launch
 */
function guardInput(channel, method, launch) {
  intercept(channel, method, (proceed) => {
    if (!isFree(launch)) throw stop('input', stem(programOf(wordsOf(launch))))
    return proceed()
  })
}

function startsForPlugin() {
  const files = callers()
  return (isForPlugin(files) && !(services.guarded && PROCESS_SERVICES.test(files[0] ?? ''))) || opensOnDesktop()
}

// spawn, exec, execFile and fork all end here.
intercept(childProcess.ChildProcess.prototype, 'spawn', (proceed, [options], child) => {
  if (!startsForPlugin()) return proceed()
  const asked = { ...options, args: options.args ?? [options.file] }
  const { launch, error, isFree } = admit(asked)
  if (error) {
    // As for a program that is not installed, so that the plugin takes the path that it has for that.
    intercept(child, 'emit', (emit, [event]) => {
      if (event !== 'error') return emit()
      return child.listenerCount('error') ? emit(['error', error]) : emit(['exit', NOT_FOUND, null])
    })
  }
  const started = proceed([launch])
  Object.assign(child, { spawnfile: asked.file, spawnargs: asked.args })
  pluginChildren.add(child.pid)
  if (isFree) {
    guardInput(child.stdin, 'write', asked)
    guardInput(child, 'send', asked)
  }
  return started
})

// spawnSync, execSync and execFileSync all end here. Above it, their errors would name the sandbox for the program.
intercept(Reflect.get(process, 'binding')('spawn_sync'), 'spawn', (proceed, [options]) => {
  if (!rules().records || !startsForPlugin()) return proceed()
  const { launch, error } = admit(options)
  const result = proceed([launch])
  if (!error) return result
  // Node is about to read the system's number from there, and to put an error of its own in its place.
  let shown = result.error
  const set = () => {
    shown = error
  }
  return Object.defineProperty(result, 'error', { get: () => shown, set, enumerable: true })
})

/** A command such as /restart ends the host on purpose. At any other time that is a crash, which must show. */
const keepsHost = () => rules().stops && rules().keepsHost

intercept(process, 'kill', (proceed, [pid, signal]) => {
  if (signal === 0 || pluginChildren.has(Math.abs(pid)) || !rules().stops || !isDirect()) return proceed()
  if (Number(pid) !== process.pid) throw stop('signal', `process ${pid}`)
  if (keepsHost()) throw stop('signal', 'the host')
  return proceed()
})

for (const method of isMainThread ? ['exit', 'abort', 'execve'] : []) {
  intercept(process, method, (proceed) => {
    // What `execve` puts in the host's place would have no guard.
    const files = (method === 'execve' ? rules().stops : keepsHost()) ? callers() : []
    if (files.length > 0 && isDirect(files)) throw stop('signal', 'the host')
    return proceed()
  })
}

module.exports = { admit, guardInput, pluginChildren, services, withoutHostsSandbox }
