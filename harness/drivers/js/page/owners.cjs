// Whose an element is: the package whose slot entry rendered it, or whose code made it.
const { callers, packageAt } = require('./modules.cjs')
const { entries, nameOf } = require('./slots.cjs')
const { lineOf, parentOf } = require('./tree.cjs')

/**
 * @typedef {{ owner: string, entry: string }} Origin `entry` is empty for what a package adds outside the slots.
 * @typedef {{ return: Fiber | null, child: Fiber | null, sibling: Fiber | null, memoizedProps: any, stateNode: any }} Fiber
 */

/** @type {WeakMap<Element, { stack: string }>} */
const makers = new WeakMap()

/** @type {Origin} That of the whole document, which is a plugin's if it is in a frame of that plugin. */
let outermost = { owner: '', entry: '' }

/** @param {any} object @param {string} key A method that gives a new element. */
function watchMaking(object, key) {
  const original = object[key]
  object[key] = function watched(/** @type {unknown[]} */ ...args) {
    const made = original.apply(this, args)
    const maker = callers(watched, 1)
    for (const element of made instanceof DocumentFragment ? made.children : [made]) makers.set(element, maker)
    return made
  }
}

/** @param {Function} original It makes elements from markup, in or beside the one that it is called on. */
function watchingMarkup(original) {
  /** @this {Element} @param {unknown[]} args */
  return function watched(...args) {
    const near = () => [...this.children, ...(this.parentElement?.children ?? [])]
    const before = new Set(near())
    original.apply(this, args)
    const maker = callers(watched, 1)
    for (const element of near().filter((each) => !before.has(each))) makers.set(element, maker)
  }
}

function watchElements() {
  for (const key of ['createElement', 'createElementNS', 'importNode']) watchMaking(Document.prototype, key)
  watchMaking(Node.prototype, 'cloneNode')
  watchMaking(Range.prototype, 'createContextualFragment')
  Element.prototype.insertAdjacentHTML = watchingMarkup(Element.prototype.insertAdjacentHTML)
  const markup = Object.getOwnPropertyDescriptor(Element.prototype, 'innerHTML')
  if (markup?.set) Object.defineProperty(Element.prototype, 'innerHTML', { ...markup, set: watchingMarkup(markup.set) })
}

/** @param {Origin} origin */
function adopt({ owner, entry }) {
  outermost = { owner, entry }
}

/** @param {Element} element @returns {any} What React keeps on an element under a key with this start. */
const kept = (element, start = '__reactFiber$') => Reflect.get(element, Object.keys(element).find((key) => key.startsWith(start)) ?? '')

/** @param {Element | null} element @returns {Origin} */
function originOf(element) {
  if (!element) return outermost
  /** @type {Fiber | null} */
  let fiber = kept(element)
  if (!fiber) {
    const owner = packageAt(makers.get(element)?.stack ?? '')
    const around = originOf(parentOf(element))
    return owner && owner !== around.owner ? { owner, entry: '' } : around
  }
  // React's tree, unlike the document's, leads from a portal back to its component.
  for (; ; fiber = fiber.return) {
    const entry = entries.get(fiber.memoizedProps?.entry)
    if (entry) return { owner: entry.owner, entry: nameOf(entry) }
    if (!fiber.return) {
      const container = fiber.stateNode?.containerInfo
      return originOf(container instanceof ShadowRoot ? container.host : container instanceof Element ? container : null)
    }
  }
}

/**
 * The entries of these packages that an element lies in. One may draw nothing but a slot for the others.
 * @param {Element} element
 * @param {string[]} owners
 */
function entriesAround(element, owners) {
  const found = []
  for (let fiber = lineOf(element).map((each) => kept(each)).find(Boolean); fiber; fiber = fiber.return) {
    const entry = entries.get(fiber.memoizedProps?.entry)
    if (entry && owners.includes(entry.owner)) found.push(nameOf(entry))
  }
  return found
}

/**
 * The entries of these packages that are mounted now, whether or not they draw anything.
 * @param {string[]} owners
 */
function mounted(owners) {
  const found = new Set()
  /** @type {(Fiber | null | undefined)[]} */
  const waiting = [...(document.body?.children ?? [])].map((element) => kept(element, '__reactContainer$')?.stateNode.current)
  while (waiting.length) {
    const fiber = waiting.pop()
    if (!fiber) continue
    const entry = entries.get(fiber.memoizedProps?.entry)
    if (entry && owners.includes(entry.owner)) {
      entry.rendered = true
      found.add(nameOf(entry))
    }
    waiting.push(fiber.sibling, fiber.child)
  }
  return [...found]
}

module.exports = { adopt, entriesAround, kept, mounted, originOf, watchElements }
