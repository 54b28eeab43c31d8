// Nothing in the host may connect to what the run did not start. Every HTTP library ends at a socket, so guard those.
const dgram = require('node:dgram')
const dns = require('node:dns')
const net = require('node:net')
const { resolve } = require('node:path')
const tls = require('node:tls')
const { isOwn, landing } = require('./files.cjs')
const { intercept, refuse, rules, stop } = require('./state.cjs')

/** @typedef {{host: string, port: number, path?: string}} Destination */

const LOOPBACK = '127.0.0.1'
const THIS_MACHINE = ['localhost', LOOPBACK, '::1', '::ffff:127.0.0.1', '0.0.0.0', '::']

/** @type {Set<net.Server>} Servers in the host's own process: its web server, and those of plugins. */
const servers = new Set()

/** @param {string | undefined} host */
function spell(host) {
  const name = (host || 'localhost').toLowerCase().replace(/^\[|\]$/g, '')
  return THIS_MACHINE.includes(name) ? 'localhost' : name
}

/**
 * Read the arguments of `connect`, which has many forms.
 * @param {any[]} given
 * @returns {Destination}
 */
function destination(given) {
  const args = Array.isArray(given[0]) ? given[0] : given
  const options = args.find((argument) => argument && typeof argument === 'object') ?? {}
  if (typeof args[0] === 'object') return { host: spell(options.host), port: Number(options.port), path: options.path }
  const host = typeof args[1] === 'string' ? args[1] : options.host
  return { host: spell(host), port: Number(args[0]), path: Number.isNaN(Number(args[0])) ? args[0] : undefined }
}

/** @param {string | number} place A port or a socket's path. */
function isListening(place) {
  return [...servers].map((server) => server.address()).some((at) => (typeof at === 'string' ? at : at?.port) === place)
}

/**
 * @param {Destination} to
 * @returns {Error | undefined} The error, if it may not be reached now.
 */
function refusal({ host, port, path }) {
  const now = rules()
  if (!now) return undefined
  if (path) {
    const isAllowed = isListening(path) || isOwn(landing(resolve(path))) || now.paths.includes(landing(resolve(path)))
    return isAllowed ? undefined : stop('connection', path)
  }
  if (host === 'localhost' && (now.ports.includes(port) || isListening(port))) return undefined
  return now.hosts.includes(host) || now.hosts.includes(`${host}:${port}`)
    ? undefined
    : stop('connection', `${host}:${port}`)
}

/** @param {Destination} to */
const cannedPort = (to) => (to.path ? undefined : rules()?.canned[`${to.host}:${to.port}`])

intercept(net.Server.prototype, 'listen', (proceed, _args, server) => {
  servers.add(server.once('close', () => servers.delete(server)))
  return proceed()
})

intercept(net.Socket.prototype, 'connect', (proceed, args, socket) => {
  const to = destination(args)
  const port = cannedPort(to)
  if (port) return proceed([{ host: LOOPBACK, port }, args.flat().find((argument) => typeof argument === 'function')])
  const error = refusal(to)
  if (error) {
    socket.connecting = true
    setImmediate(() => socket.destroy(error))
    return socket
  }
  if (!rules()) guardLaterWrites(socket, to)
  return proceed()
})

/**
 * A connection that a plugin opened when it started, such as a database's, is still open when the guard comes on.
 * @param {net.Socket} socket
 * @param {Destination} to
 */
function guardLaterWrites(socket, to) {
  for (const method of ['_write', '_writev']) {
    intercept(socket, method, (proceed, args) => {
      const error = refusal(to)
      return error ? refuse('callback', error, args) : proceed()
    })
  }
}

// A canned answer to an https URL comes in plain text, so that no certificate has to be trusted.
intercept(tls, 'connect', (proceed, args) => {
  const port = args.some((argument) => argument?.socket) ? undefined : cannedPort(destination(args))
  if (!port) return proceed()
  const secure = { encrypted: true, authorized: true, alpnProtocol: false, getPeerCertificate: () => ({}) }
  const socket = Object.assign(net.connect(port, LOOPBACK), secure)
  const callback = args.find((argument) => typeof argument === 'function')
  if (callback) socket.once('secureConnect', callback)
  return socket.once('connect', () => process.nextTick(() => socket.emit('secureConnect')))
})

intercept(dgram.Socket.prototype, 'send', (proceed, args, socket) => {
  if (!rules()) return proceed()
  const error = refusal(datagramDestination(socket, args))
  return error ? refuse('callback', error, args) : proceed()
})

/** @param {dgram.Socket} socket @param {any[]} args */
function datagramDestination(socket, args) {
  try {
    const { address, port } = socket.remoteAddress()
    return { host: spell(address), port }
  } catch {
    // It is not connected, so the port and address follow the message, or its offset and length.
    const [port, address] = args.slice(typeof args[2] === 'number' ? 3 : 1)
    return { host: spell(typeof address === 'string' ? address : undefined), port: Number(port) }
  }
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
        const host = spell(String(args[0]))
        const needsNoServer = method === 'lookup' && (host === 'localhost' || net.isIP(host))
        const now = needsNoServer ? undefined : rules()
        if (!now || now.hosts.some((allowed) => allowed === host || allowed.startsWith(`${host}:`))) return proceed()
        return refuse(style, stop('connection', host), args)
      })
    }
  }
}
