// The executable holds this package only below another one, where workspace-controller does not look.
const fs = require('node:fs')
const { registerHooks } = require('node:module')
const { resolve } = require('node:path')
const { pathToFileURL } = require('node:url')

const PACKAGE = '@deepseek-ai/dsh-host-directory-picker'
const nestedCopy = resolve(
  `/snapshot/node/node_modules/@deepseek-ai/dsh/node_modules/${PACKAGE}-browse/node_modules/${PACKAGE}/lib/index.js`,
)

// Node programs that the host starts must not load this file.
delete process.env.NODE_OPTIONS

registerHooks?.({
  resolve(specifier, context, nextResolve) {
    if (specifier !== PACKAGE || !fs.existsSync(nestedCopy)) return nextResolve(specifier, context)
    return { url: pathToFileURL(nestedCopy).href, format: 'module', shortCircuit: true }
  },
})
