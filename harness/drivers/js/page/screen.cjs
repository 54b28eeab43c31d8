// What the plugins show on the screen as it is now. Python judges it.
const { fetchedBy, pathOf } = require('./addresses.cjs')
const { guess, textBox } = require('./contrast.cjs')
const controls = require('./controls.cjs')
const { entriesAround, mounted, originOf } = require('./owners.cjs')
const { takeMisses } = require('./selectors.cjs')
const { CONTROLS, DISABLED, isDrawn, labelOf, pointIn } = require('./sight.cjs')
const slots = require('./slots.cjs')
const { closest, elementAt, everything, lineOf, shadowOf } = require('./tree.cjs')

const PICTURES = 'img, svg, canvas, video, embed, object, progress, meter, hr'
const FIELDS = 'textarea, select, input:is(:not([type]), [type=text], [type=search], [type=url], [type=email], [type=number])'
const DIALOGS = 'dialog, [role$=dialog], [aria-modal=true]'
const CLEAR = 'rgba(0, 0, 0, 0)'
const MOST_TEXTS = 2000

/** @type {{ element: Element, text: string }[]} The texts of the last `read`. */
let shown = []

/** @param {Element} element */
function ownText(element) {
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.text ?? ''
  if (element.matches(FIELDS)) return /** @type {HTMLInputElement} */ (element).value
  const parts = [...(shadowOf(element)?.childNodes ?? []), ...element.childNodes].map((node) => (node instanceof Text ? node.data : ' '))
  return parts.join('').replace(/\s+/g, ' ').trim()
}

/** @param {Element} element */
function isFilled(element) {
  const { backgroundImage, backgroundColor } = getComputedStyle(element)
  return backgroundImage !== 'none' || backgroundColor !== CLEAR
}

/** A frame is read by itself. @param {Element} element */
function paints(element) {
  const isBox = !element.childElementCount && !shadowOf(element) && !element.matches('iframe, body')
  return element.matches(`${PICTURES}, ${CONTROLS}`) || (isBox && isFilled(element))
}

/** @param {Element} element @returns {Element | null} */
function scrollerOf({ parentElement: parent }) {
  if (!parent) return null
  const scrolls = parent.scrollHeight > parent.clientHeight + 1 && /auto|scroll/.test(getComputedStyle(parent).overflowY)
  return scrolls ? parent : scrollerOf(parent)
}

/**
 * The plugin's element that takes a click which would otherwise reach this control of the host.
 * @param {Element} control
 * @param {(element: Element) => boolean} isOurs
 */
function coverOf(control, isOurs) {
  const box = control.getBoundingClientRect()
  const [middle, ...sides] = [0.5, 0.2, 0.8].map((across) => {
    const stack = document.elementsFromPoint(...pointIn(box, across))
    const beneath = stack.find((element) => !isOurs(element))
    return beneath && control.contains(beneath) && !control.contains(stack[0]) ? stack[0] : null
  })
  // What scrolls under a floating element can be scrolled out again.
  return middle && sides.some(Boolean) && scrollerOf(control)?.contains(middle) !== false ? elementAt(pointIn(box)) : null
}

/** @param {Element} control @param {Element} cover */
function describeCover(control, cover) {
  const { owner, entry } = originOf(cover)
  const own = lineOf(cover).filter((each) => originOf(each).owner === owner)
  const { width, height } = cover.getBoundingClientRect()
  // A dialog is meant to lie over the page. A backdrop may be that of a dialog with no role.
  const isLarge = width * height > 0.8 * innerWidth * innerHeight
  const shape = own.some((each) => each.matches(DIALOGS)) ? 'dialog' : isLarge ? 'backdrop' : 'element'
  const shows = (/** @type {Element} */ each) => isDrawn(each) && (ownText(each) || isFilled(each) || each.matches(`${PICTURES}, iframe`))
  const parts = [...own, ...everything(own.at(-1))]
  return { entry, control: labelOf(control), by: labelOf(cover), shape, isVisible: parts.some(shows), isMovable: parts.some(controls.isGrip) }
}

/** @param {Element} element @param {string} entry @param {string} text What it shows itself. */
function textsOf(element, entry, text) {
  const isCode = Boolean(closest(element, 'pre, code'))
  const hints = ['title', 'placeholder', 'aria-label', 'alt'].map((name) => element.getAttribute(name))
  const texts = hints.filter(Boolean).map((hint) => ({ entry, text: hint, isCode }))
  if (!text) return texts
  // A disabled control is faint on purpose, and so is a separator such as "·".
  const mayBeFaint = closest(element, DISABLED) || !/[\p{L}\p{N}]/u.test(text)
  return [{ entry, text, isCode, number: shown.push({ element, text }) - 1, ...(mayBeFaint ? {} : guess(element)) }, ...texts]
}

/** @param {string[]} owners The packages under test. */
function read(owners) {
  const isOurs = (/** @type {Element} */ element) => owners.includes(originOf(element).owner)
  const drawn = new Set()
  const [texts, covered, handles] = /** @type {object[][]} */ ([[], [], []])
  const paths = fetchedBy(owners)
  shown = []
  controls.forget()
  for (const element of everything()) {
    const { owner, entry } = originOf(element)
    if (!owners.includes(owner)) {
      const cover = element.matches(CONTROLS) && !element.matches(DISABLED) && isDrawn(element) && coverOf(element, isOurs)
      if (cover) covered.push(describeCover(element, cover))
      continue
    }
    handles.push(...controls.describe(element, entry))
    if (element.matches('[src]:not([src^="data:"])')) paths.push(pathOf(element.getAttribute('src')))
    if (!isDrawn(element)) continue
    const text = ownText(element)
    for (const name of text || paints(element) ? [entry, ...entriesAround(element, owners)] : []) drawn.add(name)
    if (texts.length < MOST_TEXTS) texts.push(...textsOf(element, entry, text))
  }
  // The host draws these itself.
  for (const [known, entry] of slots.entries) {
    const label = owners.includes(entry.owner) && slots.labelOf(known)
    if (label) texts.push({ entry: slots.nameOf(entry), text: label })
  }
  const lacks = { misses: takeMisses(owners), props: slots.lackingProps(owners) }
  return { mounted: mounted(owners), drawn: [...drawn], texts, covered, handles, paths, ...lacks }
}

/** Whose a frame is, and the entries that it lies in. Null if it cannot be seen. @param {Element} frame @param {string[]} owners */
function ownerOfFrame(frame, owners) {
  const origin = originOf(frame)
  return owners.includes(origin.owner) && isDrawn(frame) ? { ...origin, around: entriesAround(frame, owners) } : null
}

/** Scroll to a text of the last `read`, and give its box unless something else lies over it. @param {number} number */
function reveal(number) {
  const { element, text } = shown[number]
  element.scrollIntoView({ block: 'nearest', behavior: 'instant' })
  const box = textBox(element, text.slice(0, 8).trim())
  const top = box && elementAt([box.x + Math.min(box.width / 2, 6), box.y + box.height / 2])
  const letsClicksThrough = getComputedStyle(element).pointerEvents === 'none' && !document.querySelector('[aria-modal=true]')
  return top && (lineOf(top).includes(element) || letsClicksThrough) ? box : null
}

module.exports = { ownerOfFrame, read, reveal }
