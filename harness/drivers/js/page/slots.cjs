// What each package puts into the page's slots. The page's own list names no owner.
const { announce, report } = require('./errors.cjs')
const { attempt } = require('./failures.cjs')
const { callers } = require('./modules.cjs')
const { neverGiven, watchingProps } = require('./props.cjs')

/**
 * @typedef {{ options: { id?: string, key?: string, label?: unknown } }} HostEntry
 * @typedef {{ owner: string, slot: string, key: string, registered: { stack: string }, props: import('./props.cjs').Props, rendered?: boolean }} Entry
 */

// A few frames of the framework lie between a service and its caller.
const FRAMES = 5
const PENDING = 0
const ACTIVE = 2

/** @type {Map<HostEntry, Entry>} */
const entries = new Map()
/** @type {{ owner: string, slot: string, registered: { stack: string } }[]} */
const wishes = []
/** @type {Set<string>} The packages that ask for a slot while they start, and not only when something happens. */
const earlyOwners = new Set()
/** @type {any} The page's root context. */
let root

/** @param {any} value */
const describe = (value) => String(value?.stack ?? value)
/** @param {any} ctx */
const packageOf = (ctx) => String(ctx?.fiber?.entry?.options?.name ?? '')
/** @param {Entry} entry */
const nameOf = ({ slot, key }) => (key ? `${slot}/${key}` : slot)

/** @param {any} slots */
function attach(slots) {
  // A host that has the root context under this key throws when `ctx.root` is read.
  root = slots.ctx[Symbol.for('cordis.root')] ?? slots.ctx.root
  root.get('slots').onEntryError(
    /** @type {(slot: string, crashed: HostEntry, error: unknown) => void} */
    (slot, crashed, error) => {
      const entry = entries.get(crashed)
      if (!entry) return
      // React's own errors have no frame of the component, so the place of its registration follows.
      const text = `slot entry crashed in '${slot}': ${describe(error)}${entry.registered.stack.replace(/^.*/, '')}`
      announce(error)
      report({ kind: 'crash', text, owner: entry.owner, entry: nameOf(entry) })
    },
  )
  // What a plugin's `apply` or a listener throws goes to a logger that prints nothing.
  /** @param {{ type: string, args: unknown[] }} message */
  function forward({ type, args }) {
    if (type !== 'error') return
    args.forEach(announce)
    report({ kind: 'logged', text: args.map(describe).join(' ') })
  }
  root.logger.buffer?.forEach(forward)
  root.logger.exporter?.({ export: forward })
}

/** @param {any} slots The service, as one package sees it. */
function noticeUse(slots) {
  if (!root) attach(slots)
  if (slots.ctx.fiber?.entry?.fiber?.state !== ACTIVE) earlyOwners.add(packageOf(slots.ctx))
}

/** @param {any} exported What a module of the page exports. */
function watchSlots(exported) {
  const registry = exported?.SlotRegistry?.prototype
  if (!registry?.register || !registry.inject) return
  const { register, inject } = registry

  registry.register = function watched(/** @type {any} */ options, /** @type {unknown} */ component, /** @type {unknown[]} */ ...rest) {
    attempt(() => noticeUse(this))
    const props = { given: new Set(), missed: new Set() }
    const drawer = attempt(() => !packageOf(this.ctx).startsWith('@deepseek-ai/') && watchingProps(component, props))
    const before = attempt(() => new Set(this.entries(options?.name)))
    const dispose = register.call(this, options, drawer || component, ...rest)
    attempt(() => {
      const added = before && this.entries(options.name).find((/** @type {HostEntry} */ entry) => !before.has(entry))
      const key = String(options.key ?? options.id ?? '')
      if (added) entries.set(added, { owner: packageOf(this.ctx), slot: options.name, key, props, registered: callers(watched, FRAMES) })
    })
    return dispose
  }

  registry.inject = function watched(/** @type {string} */ slot, /** @type {unknown[]} */ ...rest) {
    attempt(() => noticeUse(this))
    attempt(() => wishes.push({ owner: packageOf(this.ctx), slot: String(slot), registered: callers(watched, FRAMES) }))
    return inject.call(this, slot, ...rest)
  }
}

/** @param {HostEntry} entry */
const givenLabel = ({ options: { label } }) => (typeof label === 'function' ? label() : label)

/** A label may be a React element, whose words only the page knows. @param {HostEntry} entry */
const hasDrawnLabel = (entry) => Boolean(givenLabel(entry)?.$$typeof)

/** @param {HostEntry} entry */
function labelOf(entry) {
  return entry.options.label === undefined || hasDrawnLabel(entry) ? null : String(givenLabel(entry))
}

/** @param {any[]} nodes @returns {string[]} */
const declared = (nodes) => nodes.flatMap(({ name, children }) => [name, ...declared(children ?? [])])

/** The services that a part of these packages still waits for, as after `ctx.inject`. @param {string[]} owners */
function awaited(owners) {
  const fibers = [...(root.registry?.values() ?? [])].flatMap((runtime) => [...runtime.fibers])
  const waiting = fibers.filter((fiber) => fiber.state === PENDING && owners.includes(fiber.entry?.options?.name))
  return [...new Set(waiting.flatMap((fiber) => Object.keys(fiber.inject).filter((name) => !fiber.ctx.get(name))))]
}

/**
 * What these packages have registered, and the slots that they wait for in vain. Null if this page does not tell.
 * @param {string[]} owners
 */
function list(owners) {
  if (!root) return null
  const slots = root.get('slots')
  const live = [...entries].filter(([known, { owner, slot }]) => owners.includes(owner) && slots.entries(slot).includes(known))
  return {
    entries: live.map(([, { owner, slot, key, rendered }]) => ({ owner, slot, key, rendered: Boolean(rendered) })),
    unmet: wishes
      .filter(({ owner, slot }) => owners.includes(owner) && !slots.spec(slot))
      .map(({ owner, slot, registered }) => ({ owner, slot, stack: registered.stack })),
    slots: declared(slots.snapshot()),
    awaited: awaited(owners),
    services: Object.keys(root.reflect?.props ?? {}),
  }
}

/**
 * The label, in the page's language, of the tab or button that opens an entry. Null if there is no such entry.
 * For one that is drawn, it gives the labels of all the others.
 * @param {string} slot
 * @param {string} id
 */
function label(slot, id) {
  /** @type {HostEntry[]} */
  const all = root?.get('slots').entries(slot) ?? []
  const entry = all.find(({ options }) => options.id === id)
  if (entry && hasDrawnLabel(entry)) return all.map(labelOf).filter(Boolean)
  return entry ? (labelOf(entry) ?? '') : null
}

/**
 * The kind of right-hand tab that a provider offers in that pane's guide.
 * @param {string} id
 */
function guideKind(id) {
  return root?.get('sidebarRightTabs')?.guide().find((/** @type {any} */ entry) => entry.providerId === id)?.kind ?? null
}

/** For each entry of these packages that has drawn nothing for want of some: those, and the ones it gets. @param {string[]} owners */
function lackingProps(owners) {
  const lacking = [...entries.values()].filter(({ owner, props }) => owners.includes(owner) && neverGiven(props).length)
  return lacking.map((entry) => ({ entry: nameOf(entry), missed: neverGiven(entry.props), given: [...entry.props.given] }))
}

/** @param {string} owner */
function standing(owner) {
  const rows = [...(root?.get('loader')?.entries() ?? [])]
  return {
    isRunning: rows.some(({ options, fiber }) => options.name === owner && fiber?.state === ACTIVE),
    fillsSlots: Boolean(list([owner])?.entries.length),
    fromStart: earlyOwners.has(owner),
  }
}

module.exports = { entries, guideKind, label, labelOf, lackingProps, list, nameOf, packageOf, standing, watchSlots }
