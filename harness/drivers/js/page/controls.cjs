// The plugins' controls, and where a user would put the pointer to use one.
const { handlerOf } = require('./handlers.cjs')
const { CONTROLS, DISABLED, isDrawn, labelOf } = require('./sight.cjs')
const { closest, elementAt, lineOf, parentOf } = require('./tree.cjs')

const INPUT_ROLES = { checkbox: 'checkbox', radio: 'radio', range: 'slider', button: 'button', submit: 'button', reset: 'button', file: 'button', image: 'button' }
const TAG_ROLES = { BUTTON: 'button', SUMMARY: 'button', A: 'link', SELECT: 'combobox', TEXTAREA: 'textbox' }
const CHOSEN = '[aria-selected=true], [aria-pressed=true], [aria-checked=true], [aria-current]:not([aria-current=false]), :checked'
// A link leads to another site.
const LEFT_ALONE = `${DISABLED}, [readonly], a[href^=http], a[href^=mailto], a[target]`
// From the middle outwards, as shares of its width and height. Other controls may lie in it.
const SPOTS = [[0.5, 0.5], [0.15, 0.5], [0.85, 0.5], [0.03, 0.05], [0.97, 0.95]]
const GRIPS = ['grab', 'move', 'all-scroll']
const LEAST_CELLS = 5
const LONGEST_HANDLER = 300

/** @type {Element[]} Those that were described since the last `forget`. */
let described = []

/** @param {Element} element @returns {string} */
function roleOf(element) {
  const own = element instanceof HTMLInputElement ? (Reflect.get(INPUT_ROLES, element.type) ?? 'textbox') : Reflect.get(TAG_ROLES, element.tagName)
  return element.getAttribute('role') ?? own ?? (element.matches('[contenteditable=true]') ? 'textbox' : 'generic')
}

/** Something may listen for its clicks further up. @param {Element} element */
function looksClickable(element) {
  const points = (/** @type {Element | null} */ each) => each && getComputedStyle(each).cursor === 'pointer'
  return points(element) && !points(parentOf(element)) && !closest(element, `${CONTROLS}, label`)
}

/** As the cells of a chart are. @param {Element} element */
const isChosenByPointing = (element) =>
  Boolean(handlerOf(element, 'mouseenter', 'pointerenter')) && (element.parentElement?.childElementCount ?? 0) >= LEAST_CELLS

/** What a user drags something by. @param {Element} element */
const isGrip = (element) => GRIPS.includes(getComputedStyle(element).cursor) && Boolean(handlerOf(element, 'mousedown', 'pointerdown'))

/** What can be done with it. Nothing, for most elements. @param {Element} element */
function gesturesOf(element) {
  const { type } = /** @type {HTMLInputElement} */ (element)
  if (element.matches('select')) return ['choose']
  if (element.matches('input') && (type === 'range' || type === 'color')) return ['nudge']
  if (element.matches('textarea, [contenteditable=true]') || (element.matches('input') && !(type in INPUT_ROLES))) {
    return handlerOf(element, 'keydown') ? ['type', 'enter'] : ['type']
  }
  if (isGrip(element) && !handlerOf(element, 'click', 'dblclick', 'contextmenu')) return ['drag']
  const isClicked = element.matches(CONTROLS) || handlerOf(element, 'click') || looksClickable(element)
  return [
    isClicked && 'click',
    handlerOf(element, 'dblclick') && 'double click',
    handlerOf(element, 'contextmenu') && 'right click',
    handlerOf(element, 'mousedown', 'pointerdown') && !element.matches(CONTROLS) && 'drag',
    handlerOf(element, 'mouseenter', 'pointerenter') && !isClicked && 'hover',
  ].filter(Boolean)
}

/** A switch is often a hidden checkbox inside its label. @param {Element} element */
const faceOf = (element) => [element, ...(/** @type {HTMLInputElement} */ (element).labels ?? [])].find(isDrawn)

/** One for each thing that a user can do with this element. @param {Element} element @param {string} entry */
function describe(element, entry) {
  const face = faceOf(element)
  const gestures = face ? gesturesOf(element) : []
  if (!face || !gestures.length) return []
  const { type = '', value = '', placeholder = '', min = '', inputMode = '' } = /** @type {HTMLInputElement} */ (element)
  const options = element instanceof HTMLSelectElement ? [...element.options] : []
  const { width, height } = face.getBoundingClientRect()
  const facts = {
    entry,
    role: roleOf(element),
    label: labelOf(element),
    number: described.push(element) - 1,
    // A list of a hundred rows has a hundred buttons that do the same.
    look: [element.parentElement?.classList[0], element.tagName, element.classList[0]].join('|'),
    handler: String(handlerOf(element, 'click') ?? '').slice(0, LONGEST_HANDLER),
    isUsable: !closest(element, LEFT_ALONE),
    isChosen: element.matches(CHOSEN) || isChosenByPointing(element),
    isBackdrop: width * height > 0.5 * innerWidth * innerHeight,
    type: inputMode === 'numeric' || inputMode === 'decimal' ? 'number' : String(type),
    value: String(value),
    placeholder: String(placeholder),
    least: String(min),
    choices: options.filter((each) => !each.disabled && !each.selected).map((each) => each.value),
  }
  return gestures.map((gesture) => ({ ...facts, gesture }))
}

/** Scroll to a control, and give a point at which a click goes to it and to no other. @param {number} number */
function reach(number) {
  const element = described[number]
  const face = element?.isConnected && faceOf(element)
  if (!face) return null
  face.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' })
  const { x, y, width, height } = face.getBoundingClientRect()
  const takesClicks = (/** @type {Element} */ each) => each === face || each.matches(CONTROLS) || handlerOf(each, 'click')
  const points = SPOTS.map(([across, down]) => /** @type {[number, number]} */ ([x + width * across, y + height * down]))
  return points.find((point) => [face, element].includes(/** @type {Element} */ (lineOf(elementAt(point)).find(takesClicks)))) ?? null
}

/** The first of these that can be reached, by its index among them, and its point. @param {number[]} numbers */
function firstReached(numbers) {
  for (const [index, number] of numbers.entries()) {
    const point = reach(number)
    if (point) return [index, point]
  }
  return null
}

/** @param {number} number */
const element = (number) => described[number]

function forget() {
  described = []
}

module.exports = { describe, element, firstReached, forget, isGrip }
