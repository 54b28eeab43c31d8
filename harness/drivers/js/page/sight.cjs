// What a user can see of an element, and where a click on it lands.
const { parentOf } = require('./tree.cjs')

const CONTROLS = [
  'button, a[href], input, select, textarea, summary, [contenteditable=true]',
  ...['button', 'tab', 'switch', 'checkbox', 'radio', 'menuitem', 'menuitemradio', 'option', 'treeitem'].map((role) => `[role=${role}]`),
].join()
const DISABLED = ':disabled, [aria-disabled=true], [inert]'

/** Text for screen readers alone is kept in a box of one pixel. @param {Element} element @returns {boolean} */
function isDrawn(element) {
  const parent = parentOf(element)
  if (getComputedStyle(element).display === 'contents') return parent !== null && isDrawn(parent)
  const { width, height } = element.getBoundingClientRect()
  return width > 1 && height > 1 && element.checkVisibility({ opacityProperty: true, visibilityProperty: true })
}

/** @param {DOMRect} box @param {number} across From 0, its left edge, to 1. @returns {[number, number]} */
const pointIn = ({ x, y, width, height }, across = 0.5) => [x + width * across, y + height / 2]

/** The words by which a user knows a control. @param {Element} element */
function labelOf(element) {
  const { labels, textContent, placeholder, name } = /** @type {HTMLInputElement} */ (element)
  const around = labels?.[0]?.textContent.replace(textContent, '')
  const names = [element.getAttribute('aria-label'), around, textContent, element.getAttribute('title'), placeholder, name]
  return (names.find((each) => typeof each === 'string' && each.trim()) ?? '').replace(/\s+/g, ' ').trim().slice(0, 60)
}

/**
 * Wait until the document has stopped changing. A clock or an animation never does, hence `most`.
 * @param {number} quiet
 * @param {number} most Both in milliseconds.
 */
async function stillness(quiet, most) {
  const started = performance.now()
  let changed = started
  const observer = new MutationObserver(() => { changed = performance.now() })
  observer.observe(document, { subtree: true, childList: true, characterData: true })
  const ends = (/** @type {Animation} */ each) => each.playState === 'running' && each.effect?.getTiming().iterations !== Infinity
  do {
    await new Promise(requestAnimationFrame)
    if (document.getAnimations().some(ends)) changed = performance.now()
  } while (performance.now() - changed < quiet && performance.now() - started < most)
  observer.disconnect()
}

module.exports = { CONTROLS, DISABLED, isDrawn, labelOf, pointIn, stillness }
