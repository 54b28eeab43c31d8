// A plugin may not start a program, hand work to one that it started earlier, or signal one that is not its own.
const childProcess = require('node:child_process')
const { join, win32 } = require('node:path')
const { isMainThread } = require('node:worker_threads')
const { callers, isDirect, isForPlugin } = require('./caller.cjs')
const { intercept, places, rules, stop } = require('./state.cjs')

const SHELLS = ['sh', 'bash', 'dash', 'zsh', 'cmd', 'powershell', 'pwsh']
const RUNS_LINE = /^(-l?c|\/c|-command)$/i
const MORE_THAN_ONE_COMMAND = /[;&|<>`\n(]/
// These also run helpers of their own, and remember a failure. services.cjs judges what they are asked to start.
const PROCESS_SERVICES = /[\\/](dsh-(subprocess|sandbox)|node-addon-system)/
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
 */
function programOfLine(line, shell = process.platform === 'win32' ? 'cmd' : 'sh') {
  const first = /^\s*(?:"([^"]+)"|'([^']+)'|(\S+))/.exec(line)
  return first && !MORE_THAN_ONE_COMMAND.test(line) ? (first[1] ?? first[2] ?? first[3]) : shell
}

/** @param {string[]} argv It may begin with the sandbox's own program. */
function programOf(argv) {
  const isWrapped = SHELLS.includes(stem(argv[0])) || argv.includes('--')
  const shell = isWrapped && RUNS_LINE.test(argv.at(-2) ?? '') && argv.find((word) => SHELLS.includes(stem(word)))
  if (!shell) return argv[0]
  const line = argv[argv.length - 1]
  return programOfLine(stem(shell) === 'cmd' ? line.replace(/^"(.*)"$/s, '$1') : line, shell)
}

/**
 * @param {'program' | 'input'} kind
 * @param {string} program
 * @returns {Error | undefined} The error, if the program may not be used now.
 */
function refusal(kind, program) {
  const isAllowed = (/** @type {string} */ name) => name === program || name.toLowerCase() === stem(program)
  return (rules()?.programs.some(isAllowed) ?? true) ? undefined : stop(kind, stem(program))
}

/**
 * @param {any} channel What a plugin writes to, to reach a program that it has started.
 * @param {string} method
 * @param {string} program
 */
function guardInput(channel, method, program) {
  intercept(channel ?? {}, method, (proceed) => {
    const error = refusal('input', program)
    if (error) throw error
    return proceed()
  })
}

function startsForPlugin() {
  const files = callers()
  return isForPlugin(files) && !(services.guarded && PROCESS_SERVICES.test(files[0] ?? ''))
}

// spawn, exec, execFile and fork all end here.
intercept(childProcess.ChildProcess.prototype, 'spawn', (proceed, [options], child) => {
  if (!startsForPlugin()) return proceed()
  const program = programOf([options.file, ...(options.args ?? []).slice(1)])
  const error = refusal('program', program)
  if (error) {
    // As for a program that is not installed, so that the plugin takes the path that it has for that.
    intercept(child, 'emit', (emit, [event]) => {
      if (event !== 'error') return emit()
      return child.listenerCount('error') ? emit(['error', error]) : emit(['exit', NOT_FOUND, null])
    })
    return proceed([{ ...options, file: join(places.guard, 'no-such-program') }])
  }
  const started = proceed()
  pluginChildren.add(child.pid)
  guardInput(child.stdin, 'write', program)
  guardInput(child, 'send', program)
  return started
})

for (const method of ['spawnSync', 'execFileSync', 'execSync']) {
  intercept(childProcess, method, (proceed, [file, ...rest]) => {
    if (!rules() || !startsForPlugin()) return proceed()
    const argv = [file, ...(rest.find(Array.isArray) ?? [])].map(String)
    const usesShell = method === 'execSync' || rest.some((options) => options?.shell)
    const error = refusal('program', usesShell ? programOfLine(argv.join(' ')) : programOf(argv))
    if (!error) return proceed()
    if (method !== 'spawnSync') throw error
    return { error, pid: 0, status: null, signal: null, output: [null, '', ''], stdout: '', stderr: '' }
  })
}

intercept(process, 'kill', (proceed, [pid, signal]) => {
  if (signal === 0 || pluginChildren.has(Math.abs(pid)) || !rules() || !isDirect()) return proceed()
  throw stop('signal', Number(pid) === process.pid ? 'the host' : `process ${pid}`)
})

// A command such as /restart ends the host on purpose.
for (const method of isMainThread ? ['exit', 'abort', 'execve'] : []) {
  intercept(process, method, (proceed) => {
    const files = rules() ? callers() : []
    if (files.length > 0 && isDirect(files)) throw stop('signal', 'the host')
    return proceed()
  })
}

module.exports = { guardInput, programOf, refusal, services }
