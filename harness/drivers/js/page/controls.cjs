// The plugins' controls that a user could use now, one at a time.
const { listensForClicks, originOf } = require('./owners.cjs')
const { CONTROLS, DISABLED, isDrawn, labelOf, pointIn } = require('./sight.cjs')

const TYPED = 'textarea, [contenteditable=true], input:not([type=checkbox], [type=radio], [type=button], [type=submit], [type=reset])'
// A made-up colour or size would spoil the look that is judged next, and a link leads to another site.
const LEFT_ALONE = `${DISABLED}, [readonly], a[href^=http], a[href^=mailto], [type=color], [type=range], [type=file]`
const CLOSES = /^x$|[×✕]|close|cancel|back\b|dismiss|hide|collapse|later|skip|关闭|取消|返回|隐藏|收起|稍后|跳过/i
const AGREES = /^(ok|okay|got it|done|continue|get started)\b|知道|好的|确定|完成|继续|开始使用/i
const SAVES = /^ok$|save|apply|submit|confirm|保存|应用|提交|确定|确认/i
const TOASTS = '[role=status], [role=alert], [aria-live=polite], [aria-live=assertive]'
const SWITCHES = '[type=checkbox], [type=radio], [role=switch], [role=checkbox]'
// A list of a hundred rows has a hundred buttons that do the same.
const MOST_ALIKE = 10

/** @type {Map<string, string[]>} The labels of the controls that were used, by their place in an entry. */
const used = new Map()
/** @type {WeakSet<Element>} */
const touched = new WeakSet()
/** @type {Element | null} */
let chosen = null

/** @param {Element} element */
const kindOf = (element) => (element.matches('select') ? 'choice' : element.matches(TYPED) ? 'field' : 'button')

/** A switch is often a hidden checkbox inside its label. @param {Element} element */
const faceOf = (element) => [element, ...(/** @type {HTMLInputElement} */ (element).labels ?? [])].find(isDrawn)

/** Where a click reaches it, if anywhere. @param {Element} face */
function reach(face) {
  face.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' })
  const point = pointIn(face.getBoundingClientRect())
  return face.contains(document.elementFromPoint(...point)) ? point : null
}

/**
 * What a button reveals is seen before a switch may hide it. Fields and switches come before the button that saves them,
 * and what closes a dialog comes last.
 * @param {Element} element
 */
function rank(element) {
  if (kindOf(element) !== 'button') return 0
  if (CLOSES.test(labelOf(element))) return 4
  if (/delete|remove|clear|reset|disable|删除|移除|清|重置|禁用/i.test(labelOf(element))) return 3
  if (element.matches(SWITCHES)) return 1.1
  if (SAVES.test(labelOf(element))) return 1.2
  return element.matches('[role=tab]') ? 2 : 1
}

/**
 * Choose a control that has not been used yet.
 * @param {string[]} owners
 * @param {'' | 'dialog' | 'notice'} toDismiss Only one that puts such a thing away. A notice is a toast, or asks to be acknowledged.
 */
function next(owners, toDismiss) {
  const waiting = [...document.body.querySelectorAll(':not(svg *)')]
    .filter((element) => (element.matches(CONTROLS) || listensForClicks(element)) && !element.closest(LEFT_ALONE))
    .filter((element) => !touched.has(element) && owners.includes(originOf(element).owner))
    .map((element) => ({ element, order: element.matches(CONTROLS) ? rank(element) : rank(element) + 1.5 }))
    .sort((one, other) => one.order - other.order)
  for (const { element } of waiting) {
    const { entry } = originOf(element)
    const label = labelOf(element)
    const kind = kindOf(element)
    const mayClose = toDismiss === 'dialog' || element.closest(TOASTS)
    const dismisses = AGREES.test(label) || (mayClose && (!label || CLOSES.test(label)))
    if (toDismiss && (kind !== 'button' || !dismisses)) continue
    const place = [entry, element.parentElement?.className, element.tagName, element.className, element.getAttribute('style')].join('|')
    const alike = used.get(place) ?? []
    if ((label && alike.includes(label)) || alike.length >= MOST_ALIKE) continue
    const face = faceOf(element)
    const point = face && reach(face)
    if (!point) continue
    used.set(place, [...alike, label])
    touched.add(element)
    chosen = element
    const { type = '', value = '', placeholder = '', min = '' } = /** @type {HTMLInputElement} */ (element)
    const choices = element instanceof HTMLSelectElement ? [...element.options].filter((each) => !each.disabled && !each.selected) : []
    const field = { type, value: String(value), placeholder, least: min, choices: choices.map((each) => each.value) }
    return { entry, kind, label, point, ...field }
  }
  return null
}

module.exports = { next, element: () => chosen }
