// Which package a line of script belongs to. The host serves many packages joined under one address.
const { attempt } = require('./failures.cjs')

/** @typedef {{ id: string, factory: (require: unknown) => any }} Registration */

/** @type {{ id: string, url: string, first: number, last: number }[]} */
const spans = []
let imports = 0

const isImporting = () => imports > 0

/**
 * Note who called `callee`. V8 formats the stack only when it is read, so this is cheap.
 * @param {Function} callee
 * @param {number} depth
 */
function callers(callee, depth) {
  const holder = { stack: '' }
  const usual = Error.stackTraceLimit
  Error.stackTraceLimit = depth
  Error.captureStackTrace(holder, callee)
  Error.stackTraceLimit = usual
  return holder
}

/** @param {string} stack */
function topFrame(stack) {
  const [, url = '', line = 0, column = 0] = /(https?:\/\/\S+):(\d+):(\d+)/.exec(stack) ?? []
  return { url, line: Number(line), column: Number(column) }
}

/** @param {string} stack */
function packageAt(stack) {
  const { url, line } = topFrame(stack)
  return spans.findLast((span) => span.url === url && span.first <= line && line <= span.last)?.id ?? ''
}

/**
 * A bundle that was written by hand may have most of its code outside its factory.
 * @param {{ id: string, address: string, first: number, last: number }[]} files Where each lies in a joined script.
 */
function learnFiles(files) {
  for (const { address, ...file } of files) spans.push({ ...file, url: `${location.origin}/${address}` })
}

/** @param {(exports: any) => void} onExports Is shown what each module exports, before the page uses it. */
function watchModules(onExports) {
  /** @param {Record<string, any>} loader */
  function watch(loader) {
    let register = loader.load
    /** @param {Registration} registration */
    function load(registration) {
      const { id, factory } = registration ?? {}
      if (typeof id !== 'string' || typeof factory !== 'function') return register.call(loader, registration)
      const { url, line } = topFrame(callers(load, 1).stack)
      const lines = id.startsWith('@deepseek-ai/') ? 0 : String(factory).split('\n').length
      // The keys before the factory take a few lines.
      const span = url.includes(',') ? { first: line, last: line + lines + 2 } : { first: 0, last: Infinity }
      if (lines) spans.unshift({ id, url, ...span })
      /** @param {unknown} require */
      function shown(require) {
        imports += 1
        try {
          const exported = factory(require)
          onExports(exported)
          return exported
        } finally {
          imports -= 1
        }
      }
      return register.call(loader, { ...registration, factory: shown })
    }
    // The page replaces `load` once it has booted.
    Object.defineProperty(loader, 'load', { get: () => load, set: (next) => { register = next } })
  }

  Object.defineProperty(window, '__ModuleLoader__', {
    configurable: true,
    set(loader) {
      attempt(() => watch(loader))
      Object.defineProperty(window, '__ModuleLoader__', { value: loader, writable: true, configurable: true })
    },
  })
}

module.exports = { callers, isImporting, learnFiles, packageAt, topFrame, watchModules }
