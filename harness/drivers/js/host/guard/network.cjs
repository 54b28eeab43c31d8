// Nothing in the host may connect to what the run did not start. Every HTTP library ends at a socket, so guard those.
const dgram = require('node:dgram')
const http2 = require('node:http2')
const net = require('node:net')
const tls = require('node:tls')
const { askedBy, originOf } = require('./caller.cjs')
const { vet } = require('./files.cjs')
const { allow, record, stop, stopError } = require('./journal.cjs')
const { isMadeUp, madeUp, realLookup, resolved, spell } = require('./names.cjs')
const { isOwn, targetOf } = require('./paths.cjs')
const { intercept, refuse, rules } = require('./state.cjs')

/** @typedef {{host: string, port: number, path?: string}} Destination */

const LOOPBACK = '127.0.0.1'
// A refusal takes a moment, so its record comes after an error of code that did not wait for it.
const REFUSAL_MS = 2
// Linux's abstract sockets and Windows' pipes.
const NO_FILE = /^\0|^\\\\[.?]\\pipe\\/
const { setTimeout } = globalThis

/** @type {Set<net.Server>} Servers in the host's own process: its web server, and those of plugins. */
const servers = new Set()
/** @type {WeakMap<object, Destination>} Sockets that were opened while the guard was off. */
const earlier = new WeakMap()

/**
 * Read the arguments of `connect` or `listen`, which have many forms.
 * @param {any[]} given
 * @returns {{options: any, callback?: () => void, to: Destination}}
 */
function read(given) {
  const args = Array.isArray(given[0]) ? given[0] : given
  const options = { ...args.find((argument) => argument && typeof argument === 'object') }
  if (['string', 'number'].includes(typeof args[0])) options[Number.isNaN(Number(args[0])) ? 'path' : 'port'] = args[0]
  if (typeof args[1] === 'string') options.host = args[1]
  const to = { host: spell(options.host), port: Number(options.port), path: options.path || undefined }
  return { options, callback: args.find((argument) => typeof argument === 'function'), to }
}

/** @param {Destination} to */
const nameOf = ({ host, port, path }) => path ?? `${host}:${port}`

/** @param {string | number} place A port or a socket's path. */
function isListening(place) {
  return [...servers].map((server) => server.address()).some((at) => (typeof at === 'string' ? at : at?.port) === place)
}

/** @param {Destination} to */
function isRunsOwn({ host, port, path }) {
  if (path) return isListening(path) || (!NO_FILE.test(path) && isOwn(targetOf(path) ?? ''))
  return host === 'localhost' && (rules().ports.includes(port) || isListening(port))
}

/** @param {Destination} to */
function isAllowed({ host, port, path }) {
  const { hosts, paths } = rules()
  if (path) return paths.includes(targetOf(path) ?? '')
  return [host, resolved.get(host)].some((name) => name && (hosts.includes(name) || hosts.includes(`${name}:${port}`)))
}

/** @param {Destination} to */
const isStopped = (to) => rules().stops && !isRunsOwn(to) && !isAllowed(to)

/** @param {Destination} to */
function isAnswered(to) {
  const { answers, canned } = rules()
  return !to.path && (canned.includes(nameOf(to)) || (answers && !isRunsOwn(to) && !isAllowed(to)))
}

/**
 * Connect to the stand-in, whose first line of input says whom it stands in for, and who asks.
 * @param {(args: any[]) => net.Socket} connect
 * @param {Destination} to
 * @param {{callback?: () => void, isSecure: boolean}} manner
 */
function connectToStandIn(connect, { host, port }, { callback, isSecure }) {
  const socket = connect([{ host: LOOPBACK, port: rules().standIn }, callback])
  socket.write(`${JSON.stringify({ ...originOf(), host, port, is_secure: isSecure })}\n`)
  return socket
}

// It connects after the plugin has left the stack.
intercept(globalThis, 'fetch', (proceed) => {
  return rules().records || rules().standIn ? askedBy.run(originOf(), proceed) : proceed()
})

intercept(net.Server.prototype, 'listen', (proceed, args, server) => {
  const { path } = read(args).to
  const error = path && !NO_FILE.test(path) && vet(path, { followsLink: false })
  if (error) {
    process.nextTick(() => server.emit('error', error))
    return server
  }
  servers.add(server.once('close', () => servers.delete(server)))
  return proceed()
})

const plainConnect = net.Socket.prototype.connect
intercept(net.Socket.prototype, 'connect', (proceed, args, socket) => {
  const { options, callback, to } = read(args)
  if (isAnswered(to) && !socket.encrypted) return connectToStandIn(proceed, to, { callback, isSecure: false })
  if (isStopped(to)) {
    const [origin, error] = [originOf(), stopError('connection', nameOf(to))]
    socket.connecting = true
    setTimeout(() => {
      record('connection', nameOf(to), 'stopped', origin)
      socket.destroy(error)
    }, REFUSAL_MS)
    return socket
  }
  if (!isRunsOwn(to)) allow('connection', nameOf(to))
  if (!rules().stops) earlier.set(socket, to)
  const needsRealName = !to.path && (madeUp.has(options.host) || isMadeUp(to.host))
  return needsRealName ? proceed([{ ...options, host: to.host, lookup: realLookup }, callback]) : proceed()
})

// The stand-in answers an https URL in plain text, so that no certificate has to be trusted.
intercept(tls, 'connect', (proceed, args) => {
  const { options, callback, to } = read(args)
  if (options.socket || !isAnswered(to)) return proceed()
  const connect = (/** @type {any[]} */ given) => Reflect.apply(plainConnect, new net.Socket(), given)
  const secure = { encrypted: true, authorized: true, alpnProtocol: false, getPeerCertificate: () => ({}) }
  const socket = Object.assign(connectToStandIn(connect, to, { isSecure: true }), secure)
  if (callback) socket.once('secureConnect', callback)
  return socket.once('connect', () => process.nextTick(() => socket.emit('secureConnect')))
})

/**
 * A connection from before the guard came on, such as a database's, is still open. TLS may have been put over it since.
 * @param {any} socket
 * @returns {Error | undefined} The error, if nothing may be sent on it now.
 */
function lateRefusal(socket) {
  const to = earlier.get(socket)
  if (!to) return socket?._parent ? lateRefusal(socket._parent) : undefined
  return isStopped(to) ? stop('connection', nameOf(to)) : undefined
}

/** @param {object} stream @param {(self: any) => any} socketOf */
function guardWrites(stream, socketOf) {
  for (const method of ['_write', '_writev']) {
    intercept(stream, method, (proceed, args, self) => {
      const error = lateRefusal(socketOf(self))
      return error ? refuse('callback', error, args) : proceed()
    })
  }
}

guardWrites(net.Socket.prototype, (socket) => socket)

// HTTP/2 takes over the socket's native handle.
intercept(http2, 'connect', (proceed) => {
  const session = proceed()
  const socket = Object.getOwnPropertySymbols(session).map((key) => session[key]).find((value) => value instanceof net.Socket)
  intercept(session, 'request', (request) => {
    const error = lateRefusal(socket)
    if (error) throw error
    const stream = request()
    guardWrites(stream, () => socket)
    return stream
  })
  return session
})

intercept(dgram.Socket.prototype, 'send', (proceed, args, socket) => {
  const to = datagramDestination(socket, args)
  return isStopped(to) || isMadeUp(to.host) ? refuse('callback', stop('connection', nameOf(to)), args) : proceed()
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
