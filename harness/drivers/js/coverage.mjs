// node coverage.mjs LIBRARIES COUNTS PACKAGE RESULT: map V8's counts for one package to its sources.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { isAbsolute, join, relative } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'

const [libraries, counts, folder, result] = process.argv.slice(2)
const library = createRequire(join(libraries, 'index.js'))
const { parse } = library('acorn')
const { mergeProcessCovs } = library('@bcoe/v8-coverage')
const { convert } = await import(pathToFileURL(library.resolve('ast-v8-to-istanbul')).href)

/** @param {string} file */
const inPackage = (file) => relative(folder, file).replaceAll('\\', '/')
/** A bundle's map also names the dependencies that were built into it. @param {string} path */
const isOwn = (path) => !isAbsolute(path) && !path.split('/').includes('node_modules')

/** @param {string} code */
function syntaxOf(code) {
  try {
    return parse(code, { ecmaVersion: 'latest', sourceType: 'module' })
  } catch {
    return parse(code, { ecmaVersion: 'latest', sourceType: 'commonjs' })
  }
}

/** @returns {{ url: string }[]} */
function scripts() {
  const takes = readdirSync(counts).map((name) => ({
    result: JSON.parse(readFileSync(join(counts, name), 'utf8'))
      // A module that was loaded again has a query in its address.
      .map((/** @type {{ url: string }} */ script) => ({ scriptId: '', ...script, url: script.url.split('?')[0] })),
  }))
  return mergeProcessCovs(takes).result.filter((/** @type {{ url: string }} */ { url }) => {
    const path = inPackage(fileURLToPath(url))
    return isOwn(path) && !path.startsWith('..') && /\.[cm]?js$/.test(path) && existsSync(fileURLToPath(url))
  })
}

/** @type {Map<string, { functions: Map<string, { name: string, line: number, runs: number }>, lines: Record<number, number> }>} */
const sources = new Map()
for (const coverage of scripts()) {
  const code = readFileSync(fileURLToPath(coverage.url), 'utf8').replace(/^\uFEFF/, '')
  for (const [file, counted] of Object.entries(await convert({ ast: syntaxOf(code), code, coverage }))) {
    if (!isOwn(inPackage(file))) continue
    // A source may be built into both halves of the plugin.
    const source = sources.get(file) ?? { functions: new Map(), lines: /** @type {Record<number, number>} */ ({}) }
    sources.set(file, source)
    for (const [id, { name, decl: { start } }] of Object.entries(counted.fnMap)) {
      const place = `${start.line}:${start.column}`
      const runs = counted.f[id] + (source.functions.get(place)?.runs ?? 0)
      source.functions.set(place, { name: name.replace(/^\(anonymous_\d+\)$/, '(anonymous)'), line: start.line, runs })
    }
    for (const [id, { start }] of Object.entries(counted.statementMap)) {
      source.lines[start.line] = Math.max(source.lines[start.line] ?? 0, counted.s[id])
    }
  }
}
const files = [...sources].map(([file, { functions, lines }]) => ({
  // A map that was written in a deeper folder than it is shipped in leads out of the package.
  path: inPackage(file).replace(/^(\.\.\/)+/, ''),
  functions: [...functions.values()],
  lines,
}))
writeFileSync(result, JSON.stringify(files))
