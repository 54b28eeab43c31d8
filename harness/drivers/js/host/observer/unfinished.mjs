// What may still run code by itself soon. Work that a turn has left behind can crash the host after it.
import { Socket } from 'node:net'
import { liveHandles, liveTimers } from './handles.mjs'

/** @import { Host } from './types.d.ts' */

// These wait for the outside, and have begun no work.
const WAITING = ['TCPServerWrap', 'TCPSocketWrap', 'PipeWrap', 'FSEventWrap', 'StatWatcher', 'Timeout']
let workers = 0

/** Node lists none of them. */
export function watchWorkers() {
  process.on('worker', (worker) => {
    workers += 1
    worker.once('exit', () => { workers -= 1 })
  })
}

export const hasWorkers = () => workers > 0

/**
 * Whatever Node lists and we do not know counts, whoever began it.
 * @param {{seconds: string}} question A timer that is set for longer does not count.
 */
export function unfinished({ seconds }) {
  const active = process.getActiveResourcesInfo()
  const timers = liveTimers()
  const foreign = new Map(liveHandles().map(({ id, kind }) => [id, kind]))
  const isShort = (/** @type {Host} */ timer) => timer._idleTimeout <= Number(seconds) * 1000
  // Those of node:timers/promises pass us by.
  const unseen = active.filter((kind) => kind === 'Timeout').length - timers.filter(({ resource }) => resource.hasRef()).length
  /** @type {Host[]} */
  const streams = Reflect.get(process, '_getActiveHandles')()
  return [
    ...active.filter((kind) => !WAITING.includes(kind)),
    ...[...foreign.values()].filter((kind) => kind === 'process' || kind === 'watcher'),
    ...timers.filter(({ id, kind, resource }) => isShort(resource) && (kind === 'timeout' || foreign.has(id))).map(({ kind }) => kind),
    ...streams.filter((each) => each instanceof Socket && !Reflect.get(each, 'server') && !Reflect.get(each, '_isStdio')).map(() => 'socket'),
    ...(unseen > 0 ? ['timer'] : []),
    ...(workers > 0 ? ['worker'] : []),
  ]
}
