// Whose an element is: the package whose slot entry rendered it, or whose code made it.
const { callers, packageAt } = require('./modules.cjs')
const { entries, nameOf } = require('./slots.cjs')

/**
 * @typedef {{ owner: string, entry: string }} Origin `entry` is empty for what a package adds outside the slots.
 * @typedef {{ return: Fiber | null, child: Fiber | null, sibling: Fiber | null, memoizedProps: any, stateNode: any }} Fiber
 */

/** @type {WeakMap<Element, { stack: string }>} */
const makers = new WeakMap()

function watchElements() {
  const { createElement } = Document.prototype
  /** @this {Document} @param {[string, ElementCreationOptions?]} options */
  function watched(...options) {
    const element = createElement.apply(this, options)
    makers.set(element, callers(watched, 1))
    return element
  }
  Document.prototype.createElement = /** @type {any} */ (watched)
}

/** @param {Element} element @returns {any} What React keeps on an element under a key with this start. */
const kept = (element, start = '__reactFiber$') => Object.entries(element).find(([key]) => key.startsWith(start))?.[1]

/** @param {Element | null} element @returns {Origin} */
function originOf(element) {
  if (!element) return { owner: '', entry: '' }
  /** @type {Fiber | null} */
  let fiber = kept(element)
  if (!fiber) {
    const owner = packageAt(makers.get(element)?.stack ?? '')
    const around = originOf(element.parentElement)
    return owner && owner !== around.owner ? { owner, entry: '' } : around
  }
  // React's tree, unlike the document's, leads from a portal back to its component.
  for (; ; fiber = fiber.return) {
    const entry = entries.get(fiber.memoizedProps?.entry)
    if (entry) return { owner: entry.owner, entry: nameOf(entry) }
    if (!fiber.return) return originOf(fiber.stateNode?.containerInfo ?? null)
  }
}

/**
 * The entries of these packages that an element lies in. One may draw nothing but a slot for the others.
 * @param {Element} element
 * @param {string[]} owners
 */
function entriesAround(element, owners) {
  const found = []
  for (let fiber = kept(element); fiber; fiber = fiber.return) {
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
  const waiting = [...document.body.children].map((element) => kept(element, '__reactContainer$')?.stateNode.current)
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

/** Whether a click on it does something, though it is no button. @param {Element} element */
const listensForClicks = (element) => Boolean(kept(element, '__reactProps$')?.onClick ?? /** @type {any} */ (element).onclick)

module.exports = { entriesAround, listensForClicks, mounted, originOf, watchElements }
