// Timers, watchers, servers, processes, open files and listeners, each with the code that made it.
import { ChildProcess } from 'node:child_process'
import fs from 'node:fs'
import { syncBuiltinESMExports } from 'node:module'
import { Server } from 'node:net'
import timers from 'node:timers'
import { noteError } from './errors.mjs'
import { noteFailure } from './failures.mjs'
import { framesOf, isInstalled, packageOf } from './owners.mjs'
import { listenersOf, ORIGINAL } from './registrations.mjs'
import { locate } from './source.mjs'

/** @import { Host } from './types.d.ts' */
/** @typedef {{id: number, kind: string, trace: Error, fiber: Host, resource: Host, isAlive: () => boolean, place?: Host}} Handle */

const MODULE_BODY = /\b(ModuleJob\w*\.run|Module\._compile)/
const DISPOSED = 4
const LOOKUP_MS = 1000
const LONGEST_TICK_MS = 1000
/** @type {Set<Handle>} */
const handles = new Set()
/** @type {Host} */
let runningFiber
let serial = 0
let sweepAt = 256

/**
 * The host makes thousands of these, so a stack is not read until somebody asks.
 * @param {string} kind
 * @param {Host} resource
 * @param {() => boolean} isAlive
 * @param {Host} fiber whose end should end it
 */
function note(kind, resource, isAlive, fiber = runningFiber) {
  serial += 1
  handles.add({ id: serial, kind, trace: new Error(), fiber, resource, isAlive })
  if (handles.size > sweepAt) sweepAt = 2 * alive().length + 256
}

function alive() {
  for (const handle of handles) if (!handle.isAlive()) handles.delete(handle)
  return [...handles]
}

/**
 * @param {Host} object
 * @param {string} key
 * @param {(result: Host, args: Host[], self: Host) => unknown} notice
 */
function after(object, key, notice) {
  object[key] = new Proxy(object[key], {
    apply(original, self, args) {
      const result = Reflect.apply(original, self, args)
      try {
        notice(result, args, self)
      } catch (error) {
        noteFailure(error)
      }
      return result
    },
  })
}

function watchFiles() {
  /** @type {Map<number, object>} */
  const open = new Map()
  after(fs, 'openSync', (fd) => {
    const opening = {}
    open.set(fd, opening)
    note('open file', null, () => open.get(fd) === opening)
  })
  for (const key of ['close', 'closeSync']) after(fs, key, (_result, [fd]) => open.delete(fd))
  after(fs, 'createWriteStream', (stream) => note('open file', null, () => !stream.writableEnded && !stream.destroyed))
  after(fs, 'watchFile', (watcher, [, ...rest]) => note('watcher', null, () => watcher.listeners('change').includes(rest.at(-1))))
  after(fs, 'watch', (watcher) => {
    let isOpen = true
    watcher.once('close', () => { isOpen = false })
    note('watcher', null, () => isOpen)
  })
}

export function watchHandles() {
  for (const holder of [globalThis, timers]) {
    after(holder, 'setInterval', (timer) => note('interval', timer, () => !timer._destroyed))
    after(holder, 'setTimeout', (timer) => note('timeout', timer, () => !timer._destroyed))
  }
  after(Server.prototype, 'listen', (_result, _args, server) => {
    const asked = Date.now()
    // It listens only once its host name has been looked up.
    note('server', null, () => server.listening || (Date.now() - asked < LOOKUP_MS))
  })
  after(ChildProcess.prototype, 'spawn', (_result, [{ detached }], child) => {
    // A detached process that the plugin no longer waits for is meant to outlive it.
    const isLetGo = () => detached && !child._handle?.hasRef()
    note('process', null, () => child.pid !== undefined && Boolean(child._handle) && !child.killed && !isLetGo())
  })
  process.on('newListener', (event, listener) => {
    note(`listener process.on("${String(event)}")`, null, () => process.listeners(/** @type {Host} */ (event)).includes(listener))
  })
  watchFiles()
  syncBuiltinESMExports()
}

/** The host's listeners are handles too, and each handle belongs to the scope that was running. @param {Host} root */
export function watchScopes(root) {
  after(Object.getPrototypeOf(root.events[ORIGINAL]), 'register', (_result, [label, listOrName, , options], events) => {
    const hook = listenersOf(events, listOrName).at(options?.prepend ? 0 : -1)
    note(`listener ${label}`, null, () => listenersOf(events, listOrName).includes(hook), events.ctx.fiber)
  })

  const fiber = Object.getPrototypeOf(root.fiber)
  if (!fiber._execute) return
  fiber._execute = new Proxy(fiber._execute, {
    apply(execute, self, args) {
      const outer = runningFiber
      runningFiber = self
      try {
        return Reflect.apply(execute, self, args)
      } finally {
        runningFiber = outer
      }
    },
  })
}

/** @param {Handle} handle */
function placeOf({ kind, trace, resource }) {
  const frames = framesOf(String(trace.stack))
  const foreign = frames.filter(({ file }) => packageOf(file))
  const frame = foreign.find(({ file }) => isInstalled(packageOf(file)?.name ?? '')) ?? foreign[0]
  if (!frame) return null
  const name = packageOf(frame.file)?.name ?? ''
  // What the host starts on a plugin's behalf is the host's to end.
  const above = frames.slice(0, frames.indexOf(frame)).filter(({ file }) => /[\\/]@deepseek-ai[\\/]dsh-/.test(file))
  if (above.length > 0) return null
  const maker = /^at (?:async )?(?:\S+\.)?([\w$#]+) \(/.exec(frame.text)?.[1]
  const callback = resource?._onTimeout
  return {
    ...locate(frame),
    package: name,
    is_library: frame !== foreign[0] || !isInstalled(name),
    at_import: frames.some(({ text }) => MODULE_BODY.test(text)),
    may_loop: kind === 'timeout' && Boolean(maker) && (callback?.name === maker || String(callback).includes(`${maker}(`)),
  }
}

export function liveTimers() {
  return alive().filter(({ kind }) => kind === 'timeout' || kind === 'interval')
}

/** The live handles that code other than the host's made. */
export function liveHandles() {
  return alive().flatMap((handle) => {
    if (handle.place === undefined) handle.place = placeOf(handle)
    const { id, kind, fiber, resource, place } = handle
    const inLiveScope = Boolean(fiber?.uid) && fiber.state !== DISPOSED
    return place ? [{ id, kind, ...place, in_live_scope: inLiveScope, is_unreferenced: resource?.hasRef() === false, wait: resource?._idleTimeout }] : []
  })
}

/**
 * Let a timer fire now. One that only looks at a flag and stops is then gone.
 * @param {{id: string}} question
 */
export async function fire({ id }) {
  const { kind, resource: timer } = alive().find((handle) => handle.id === Number(id)) ?? {}
  if (!timer) return null
  const { _onTimeout: callback, _timerArgs: args = [] } = timer
  if (kind === 'timeout') clearTimeout(timer)
  const settled = Promise.try(() => callback.apply(timer, args)).catch((error) => noteError(error, 'logged'))
  await Promise.race([settled, new Promise((resolve) => setTimeout(resolve, LONGEST_TICK_MS))])
  return null
}
