// What a listener of a waterfall gives back, and the messages that a plugin's listeners add to a conversation.
import { isPromise } from 'node:util/types'
import { currentRun, outsideRun } from './callbacks.mjs'
import { expectSlip } from './errors.mjs'
import { contained } from './failures.mjs'
import { append } from './journal.mjs'

/** @import { Host } from './types.d.ts' */

const LONGEST_MESSAGE = 20_000
const NOT_YET = Symbol('next() has given nothing yet')
/** @type {Map<string, string>} The events that anybody has sent, and how. */
export const sentEvents = new Map()

/** @param {Host} root */
export function watchEvents(root) {
  root.on('internal/dispatch', contained((/** @type {string} */ mode, /** @type {string} */ name, /** @type {Host[]} */ args) => {
    sentEvents.set(name, mode)
    if (name === 'agent/inbox/inserted') noteAdded([args[0]?.message])
  }), { global: true })
}

/** @param {Host[]} messages those that the run under way adds, if there is one */
function noteAdded(messages) {
  const { plugin, kind, name } = currentRun()?.callback.registration ?? {}
  for (const content of messages.map((message) => message?.content).filter(Array.isArray)) {
    const value = content.map((block) => block?.text ?? '').join('').slice(0, LONGEST_MESSAGE)
    if (kind === 'hook' && value) append('plugin-uses', { plugin, kind, name, value })
  }
}

/** @param {Host} decision @returns {Host[]} */
const messagesIn = (decision) => [decision?.messages, decision?.additionalContexts].filter(Array.isArray).flat()

/**
 * @param {Host} result
 * @param {(value: Host) => void} look
 */
function whenSettled(result, look) {
  const passOn = (/** @type {Host} */ value) => {
    contained(look)(value)
    return value
  }
  return isPromise(result) ? result.then(passOn) : passOn(result)
}

/**
 * The listener, with an eye on what it makes of the decision that it is to pass on.
 * @param {string} event
 * @param {Function} listener
 */
export function followed(event, listener) {
  return new Proxy(listener, {
    apply(_listener, self, args) {
      const next = args.at(-1)
      if (sentEvents.get(event) !== 'waterfall' || typeof next !== 'function') return Reflect.apply(listener, self, args)
      /** @type {Host} */
      let given = NOT_YET
      let known = messagesIn(args[0]).map((message) => message?.id)
      const followedNext = (/** @type {Host[]} */ ...rest) => whenSettled(outsideRun(() => next(...rest)), (value) => {
        given = value
        known = [...known, ...messagesIn(value).map((message) => message?.id)]
      })
      return whenSettled(Reflect.apply(listener, self, [...args.slice(0, -1), followedNext]), (value) => {
        const callback = currentRun()?.callback
        if (callback && (value ?? undefined) === undefined && given !== undefined) expectSlip(callback)
        noteAdded(messagesIn(value).filter((message) => !known.includes(message?.id)))
      })
    },
  })
}

/**
 * The events and services that the host's own catalogue lists, and the events that anybody has sent.
 * @param {object} _question
 * @param {Host} ctx
 */
export async function catalogue(_question, ctx) {
  const [listed, provided] = await Promise.all(['Event', 'Service'].map((id) => {
    const provider = ctx.get('cordisInspect')?.providers?.get(id)
    return provider?.query(provider.manifest.methods[0].name)
  }))
  return {
    events: (listed?.events ?? []).map((/** @type {Host} */ { name }) => name),
    services: (provided?.services ?? []).map((/** @type {Host} */ { key }) => key),
    sent: [...sentEvents.keys()],
  }
}
