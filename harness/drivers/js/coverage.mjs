// node coverage.mjs ORDER RESULT: map V8's counts for one package, from several hosts, to its sources.
import { existsSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { isAbsolute, join, relative } from 'node:path'
import { fileURLToPath, pathToFileURL } from 'node:url'

/** @typedef {{counts: string, profile: string}} Host */
/** @typedef {{functions: Map<string, {name: string, line: number, runs: number}>, lines: Record<number, number>}} Source */

const [order = '', result = ''] = process.argv.slice(2)
/** @type {{libraries: string, hosts: Record<string, Host>, profile: string, name: string}} */
const { libraries, hosts, profile, name } = JSON.parse(readFileSync(order, 'utf8'))
const folder = realpathSync(join(profile, 'node_modules', name))
const library = createRequire(join(libraries, 'index.js'))
const { AnyMap, encodedMap } = library('@jridgewell/trace-mapping')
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

/**
 * The script's source map as one plain map, wherever it is kept and however it is split into sections.
 * @param {string} code
 * @param {string} url
 */
function mapOf(code, url) {
  const address = [...code.matchAll(/^\/\/[#@] sourceMappingURL=(\S+)/gm)].at(-1)?.[1]
  try {
    const inline = /^data:[^,]*;base64,(.*)/.exec(address ?? '')?.[1]
    const place = inline ? new URL(url) : new URL(address ?? '', url)
    const map = encodedMap(new AnyMap(inline ? Buffer.from(inline, 'base64').toString() : readFileSync(place, 'utf8')))
    const root = pathToFileURL(`${folder}/`)
    /** @param {string} source */
    const located = (source) => (source.startsWith('webpack:') ? new URL(source.replace(/^webpack:\/\/[^/]*\//, ''), root) : new URL(source, place))
    return { ...map, sourceRoot: undefined, sources: map.sources.map((/** @type {string} */ each) => located(each).href) }
  } catch {
    // Many packages name a map that they do not ship.
    return undefined
  }
}

/**
 * Each take of one host, with the addresses that its scripts have in the profile that we read.
 * @param {Host} host
 */
function takesOf(host) {
  const lines = readdirSync(host.counts).flatMap((file) => readFileSync(join(host.counts, file), 'utf8').split('\n'))
  // A host that was killed may have left half a line.
  return lines.filter((line) => line.endsWith(']')).map((line) => ({
    result: JSON.parse(line).flatMap((/** @type {{url: string}} */ script) => {
      // A module that was loaded again has a query in its address.
      const file = join(profile, relative(host.profile, fileURLToPath(script.url.split('?')[0] ?? '')))
      const isOurs = isOwn(inPackage(file)) && !inPackage(file).startsWith('..') && /\.[cm]?js$/.test(file)
      return isOurs ? [{ scriptId: '', ...script, url: pathToFileURL(file).href }] : []
    }),
  }))
}

/** @type {Map<string, {code: string, ast: object, sourceMap: object | undefined}>} */
const parsed = new Map()
/** @type {Map<string, Source>} */
const sources = new Map()
/** @type {Record<string, Record<string, number>>} */
const entered = {}

/** A map that was written in a deeper folder than it is shipped in leads out of the package. @param {string} file */
const shown = (file) => inPackage(file).replace(/^(\.\.\/)+/, '')

for (const [label, host] of Object.entries(hosts)) {
  const counts = /** @type {Record<string, number>} */ ({})
  entered[label] = counts
  for (const coverage of mergeProcessCovs(takesOf(host)).result.filter((/** @type {{url: string}} */ { url }) => existsSync(new URL(url)))) {
    const code = readFileSync(new URL(coverage.url), 'utf8').replace(/^\uFEFF/, '')
    const script = parsed.get(coverage.url) ?? { code, ast: syntaxOf(code), sourceMap: mapOf(code, coverage.url) }
    parsed.set(coverage.url, script)
    for (const [file, counted] of Object.entries(await convert({ ...script, coverage }))) {
      if (!isOwn(inPackage(file))) continue
      // A source may be built into both halves of the plugin.
      const source = sources.get(file) ?? { functions: new Map(), lines: /** @type {Record<number, number>} */ ({}) }
      sources.set(file, source)
      for (const [id, { name, decl: { start } }] of Object.entries(counted.fnMap)) {
        const place = `${start.line}:${start.column}`
        const runs = counted.f[id] + (source.functions.get(place)?.runs ?? 0)
        source.functions.set(place, { name: name.replace(/^\(anonymous_\d+\)$/, '(anonymous)'), line: start.line, runs })
        if (counted.f[id] > 0) counts[shown(file)] = (counts[shown(file)] ?? 0) + 1
      }
      /** @type {Record<number, number>} */
      const lines = {}
      for (const [id, { start }] of Object.entries(counted.statementMap)) lines[start.line] = Math.max(lines[start.line] ?? 0, counted.s[id])
      for (const [line, runs] of Object.entries(lines)) source.lines[Number(line)] = (source.lines[Number(line)] ?? 0) + runs
    }
  }
}

const files = [...sources].map(([file, { functions, lines }]) => ({ path: shown(file), functions: [...functions.values()], lines }))
writeFileSync(result, JSON.stringify({ files, entered }))
