// How a plugin's parts are drawn, in facts that two versions can be compared by.
const { originOf } = require('./owners.cjs')
const { isDrawn } = require('./sight.cjs')
const { everything } = require('./tree.cjs')

const MOST_ELEMENTS = 200
const CLEAR = 'rgba(0, 0, 0, 0)'

/** Nothing for an element that only holds others, as adding one changes no pixel. @param {Element} element @param {string} words */
function paintOf(element, words) {
  const style = getComputedStyle(element)
  const facts = [
    words && `text ${style.color} ${style.fontSize} weight ${style.fontWeight}`,
    style.backgroundColor !== CLEAR && `background ${style.backgroundColor}`,
    style.borderTopWidth !== '0px' && `border ${style.borderTopWidth} ${style.borderTopColor}`,
    element.matches('img, svg, canvas, video') && 'picture',
  ].filter(Boolean)
  if (facts.length && style.opacity !== '1') facts.push(`opacity ${style.opacity}`)
  return facts.join(', ')
}

/** For each entry, with places counted from its first element. @param {string[]} owners */
function read(owners) {
  /** @type {Record<string, object[]>} */
  const looks = {}
  /** @type {Record<string, DOMRect>} */
  const corners = {}
  const moving = document.getAnimations().filter((each) => each.playState === 'running')
  const isMoving = (/** @type {Element} */ element) => moving.some(({ effect }) => effect instanceof KeyframeEffect && effect.target?.contains(element))
  for (const element of everything()) {
    const { owner, entry } = originOf(element)
    if (!owners.includes(owner) || (looks[entry]?.length ?? 0) >= MOST_ELEMENTS || !isDrawn(element) || isMoving(element)) continue
    const words = [...element.childNodes].map((node) => (node instanceof Text ? node.data : '')).join('').trim()
    const paint = paintOf(element, words)
    if (!paint) continue
    const box = element.getBoundingClientRect()
    corners[entry] ??= box
    const corner = corners[entry]
    const [width, height, x, y] = [box.width, box.height, box.x - corner.x, box.y - corner.y].map(Math.round)
    looks[entry] ??= []
    looks[entry].push({ words, paint, place: `${width} × ${height} at ${x}, ${y}` })
  }
  return looks
}

module.exports = { read }
