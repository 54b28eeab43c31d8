// What the plugins show on the screen as it is now. Python judges it.
const { guess, textBox } = require('./contrast.cjs')
const { entriesAround, mounted, originOf } = require('./owners.cjs')
const { CONTROLS, DISABLED, isDrawn, labelOf, pointIn } = require('./sight.cjs')
const slots = require('./slots.cjs')

const PICTURES = 'img, svg, canvas, video, iframe, embed, object, progress, meter, hr'
const FIELDS = 'textarea, select, input:is(:not([type]), [type=text], [type=search], [type=url], [type=email], [type=number])'
const DIALOGS = 'dialog, [role$=dialog], [aria-modal=true]'
const MOST_TEXTS = 2000

/** @type {{ element: Element, text: string }[]} The texts of the last `read`. */
let shown = []

/** @param {Element} element */
function ownText(element) {
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.text ?? ''
  if (element.matches(FIELDS)) return /** @type {HTMLInputElement} */ (element).value
  const parts = [...element.childNodes].map((node) => (node instanceof Text ? node.data : ' '))
  return parts.join('').replace(/\s+/g, ' ').trim()
}

/** @param {Element} element */
function paints(element) {
  const { backgroundImage, backgroundColor } = getComputedStyle(element)
  const isFilled = !element.childElementCount && (backgroundImage !== 'none' || backgroundColor !== 'rgba(0, 0, 0, 0)')
  return element.matches(`${PICTURES}, ${CONTROLS}`) || element.shadowRoot !== null || isFilled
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
  return middle && sides.some(Boolean) && scrollerOf(control)?.contains(middle) !== false ? middle : null
}

/** A dialog is meant to lie over the page. A backdrop may be that of a dialog with no role. @param {Element} cover */
function shapeOf(cover) {
  const { width, height } = cover.getBoundingClientRect()
  if (cover.closest(DIALOGS) && originOf(cover.closest(DIALOGS)).owner === originOf(cover).owner) return 'dialog'
  return width * height > 0.8 * innerWidth * innerHeight ? 'backdrop' : 'element'
}

/** @param {string[]} owners The packages under test. */
function read(owners) {
  const isOurs = (/** @type {Element} */ element) => owners.includes(originOf(element).owner)
  const drawn = new Set()
  const texts = []
  const covered = []
  shown = []
  for (const element of document.body.querySelectorAll(':not(svg *, script, style)')) {
    const { owner, entry } = originOf(element)
    if (!owners.includes(owner)) {
      const cover = element.matches(CONTROLS) && !element.matches(DISABLED) && isDrawn(element) && coverOf(element, isOurs)
      if (cover) covered.push({ entry: originOf(cover).entry, control: labelOf(element), by: labelOf(cover), shape: shapeOf(cover) })
      continue
    }
    if (!isDrawn(element)) continue
    const text = ownText(element)
    for (const name of text || paints(element) ? [entry, ...entriesAround(element, owners)] : []) drawn.add(name)
    if (texts.length >= MOST_TEXTS) continue
    const isCode = Boolean(element.closest('pre, code'))
    if (text) {
      // A disabled control is faint on purpose, and so is a separator such as "·".
      const mayBeFaint = element.closest(DISABLED) || !/[\p{L}\p{N}]/u.test(text)
      texts.push({ entry, text, isCode, contrast: mayBeFaint ? null : guess(element), number: shown.length })
      shown.push({ element, text })
    }
    for (const name of ['title', 'placeholder', 'aria-label', 'alt']) {
      if (element.getAttribute(name)) texts.push({ entry, text: element.getAttribute(name), isCode })
    }
  }
  // The host draws these itself.
  for (const [known, entry] of slots.entries) {
    const label = owners.includes(entry.owner) && slots.labelOf(known)
    if (label) texts.push({ entry: slots.nameOf(entry), text: label })
  }
  return { mounted: mounted(owners), drawn: [...drawn], texts, covered }
}

/** Scroll to a text of the last `read`, and give its box unless something else lies over it. @param {number} number */
function reveal(number) {
  const { element, text } = shown[number]
  element.scrollIntoView({ block: 'nearest', behavior: 'instant' })
  const box = textBox(element, text.slice(0, 8).trim())
  const top = box && document.elementFromPoint(box.x + Math.min(box.width / 2, 6), box.y + box.height / 2)
  const letsClicksThrough = getComputedStyle(element).pointerEvents === 'none' && !document.querySelector('[aria-modal=true]')
  return top && (element.contains(top) || letsClicksThrough) ? box : null
}

module.exports = { read, reveal }
