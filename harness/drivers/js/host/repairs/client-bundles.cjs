// The executable reaches its own packages through stand-ins that it writes into the home. A stand-in's manifest does
// not declare the package's client bundle, so the page gets none. Resolve each stand-in to the file that it re-exports.
const fs = require('node:fs')
const { registerHooks } = require('node:module')

const STAND_IN = /\/profiles\/node_modules\/@deepseek-ai\/dsh-[^/]+\/entry-(\d+)\.js$/

// Node programs that the host starts must not load this file.
delete process.env.NODE_OPTIONS

registerHooks?.({
  resolve(specifier, context, nextResolve) {
    const resolved = nextResolve(specifier, context)
    const entry = STAND_IN.exec(resolved.url)
    if (!entry) return resolved
    const manifest = JSON.parse(fs.readFileSync(new URL('package.json', resolved.url), 'utf8'))
    const target = Object.values(manifest.dsh?.moduleFallback?.targets ?? {})[Number(entry[1])]
    return target ? { url: target, format: 'module', shortCircuit: true } : resolved
  },
})

// The host joins all bundles anew after each row that starts or stops. A failed boot would then take minutes to unwind
// and name its cause, so let one join serve all the rows that change together.
const queueNow = globalThis.queueMicrotask
globalThis.queueMicrotask = task => {
  const isJoin = String(task).includes('flushQueued') && new Error().stack?.includes('dsh-client-modules')
  if (isJoin) setTimeout(task)
  else queueNow(task)
}
