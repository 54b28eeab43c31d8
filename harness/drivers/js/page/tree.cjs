// The document as a user sees it, with its shadow roots, the closed ones too.

/** @type {WeakMap<Element, ShadowRoot>} */
const shadows = new WeakMap()

function watchShadows() {
  const { attachShadow } = Element.prototype
  Element.prototype.attachShadow = function watched(options) {
    const root = attachShadow.call(this, options)
    shadows.set(this, root)
    return root
  }
}

/** @param {Element} element */
const shadowOf = (element) => shadows.get(element) ?? element.shadowRoot

/** @param {Element} element @returns {Element | null} */
const parentOf = (element) => element.parentElement ?? /** @type {ShadowRoot | null} */ (element.parentNode)?.host ?? null

/** It and all that it lies in, the nearest first. @param {Element | null} element @returns {Element[]} */
function lineOf(element) {
  const line = []
  for (let each = element; each; each = parentOf(each)) line.push(each)
  return line
}

/** @param {Element} element @param {string} selector */
const closest = (element, selector) => lineOf(element).find((each) => each.matches(selector))

/** Every element that may be drawn, in order. @param {ParentNode} root @returns {Generator<Element>} */
function* everything(root = document.documentElement) {
  for (const element of root.querySelectorAll(':not(svg *, script, style, head, head *)')) {
    yield element
    const shadow = shadowOf(element)
    if (shadow) yield* everything(shadow)
  }
}

/** What takes a click at this point. @param {[number, number]} point */
function elementAt(point) {
  let top = document.elementFromPoint(...point)
  for (;;) {
    const inner = top && shadowOf(top)?.elementFromPoint(...point)
    if (!inner || lineOf(top).includes(inner)) return top
    top = inner
  }
}

module.exports = { closest, elementAt, everything, lineOf, parentOf, shadowOf, watchShadows }
