// Look-ups of names. Code that keeps away from private addresses makes one before it connects.
const dns = require('node:dns')
const net = require('node:net')
const { stop } = require('./journal.cjs')
const { intercept, refuse, rules } = require('./state.cjs')

const THIS_MACHINE = ['localhost', '127.0.0.1', '::1', '::ffff:127.0.0.1', '0.0.0.0', '::']
// Such code refuses every reserved range. network.cjs turns these addresses back into names, and never dials one.
const MADE_UP_NETWORK = '28.0'
const realLookup = dns.lookup

/** @type {Map<string, string>} The name of each address that we made up. */
const madeUp = new Map()
/** @type {Map<string, string>} The name of each address that an allowed name has. */
const resolved = new Map()

/** @param {string | undefined} host */
function spell(host) {
  const name = (host || 'localhost').toLowerCase().replace(/^\[|\]$/g, '')
  return THIS_MACHINE.includes(name) ? 'localhost' : (madeUp.get(name) ?? name)
}

/** @param {string[]} places Each `host` or `host:port`. @param {string} host */
const names = (places, host) => places.some((place) => place === host || place.startsWith(`${host}:`))

/** Whether a look-up of this name gives an address that we made up. @param {string} host */
function isMadeUp(host) {
  const { answers, canned, hosts } = rules()
  return host !== 'localhost' && !net.isIP(host) && (names(canned, host) || (answers && !names(hosts, host)))
}

/** @param {string} host */
function addressFor(host) {
  const known = [...madeUp].find(([, name]) => name === host)?.[0]
  const address = known ?? `${MADE_UP_NETWORK}.${Math.floor(madeUp.size / 250)}.${(madeUp.size % 250) + 1}`
  madeUp.set(address, host)
  return address
}

/**
 * @param {string} method
 * @param {any[]} args
 * @param {'callback' | 'promise'} style
 */
function answer(method, args, style) {
  const [host, options] = [spell(args[0]), args[1]]
  const type = method === 'resolve' ? (typeof options === 'string' ? options : 'A') : method
  if (!['lookup', 'resolve4', 'A'].includes(type) || (options?.family ?? options) === 6) {
    return refuse(style, Object.assign(new Error(`${method} ENODATA ${host}`), { code: 'ENODATA' }), args)
  }
  const found = { address: addressFor(host), family: 4 }
  const list = type === 'lookup' ? options?.all && [found] : [options?.ttl ? { ...found, ttl: 0 } : found.address]
  if (style === 'promise') return Promise.resolve(list || found)
  return process.nextTick(args.at(-1), null, ...(list ? [list] : [found.address, found.family]))
}

/** A client may connect to the address that it has looked up. @param {string} host @param {any} found */
function remember(host, found) {
  for (const each of [found].flat()) if (net.isIP(each?.address ?? each)) resolved.set(each.address ?? each, host)
  return found
}

/** @type {[any, 'callback' | 'promise'][]} */
const resolvers = [
  [dns, 'callback'],
  [dns.promises, 'promise'],
]
for (const [api, style] of resolvers) {
  for (const owner of [api, api.Resolver.prototype]) {
    for (const method of Object.keys(owner).filter((name) => /^(lookup|resolve|reverse)/.test(name))) {
      intercept(owner, method, (proceed, args) => {
        if (typeof args[0] !== 'string') return proceed()
        const host = spell(args[0])
        if (method === 'lookup' && (host === 'localhost' || net.isIP(args[0]))) return proceed()
        if (isMadeUp(host)) return answer(method, args, style)
        if (!names(rules().hosts, host)) return rules().stops ? refuse(style, stop('connection', host), args) : proceed()
        if (style === 'promise') return proceed().then((/** @type {any} */ found) => remember(host, found))
        /** @type {(error: unknown, found: unknown, ...more: unknown[]) => void} */
        const done = (error, found, ...more) => args.at(-1)(error, remember(host, found), ...more)
        return proceed([...args.slice(0, -1), done])
      })
    }
  }
}

module.exports = { isMadeUp, madeUp, realLookup, resolved, spell }
