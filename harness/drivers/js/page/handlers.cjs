// What listens to an element: through React, a property, or addEventListener.
const { kept } = require('./owners.cjs')

const REACT_NAMES = {
  click: 'onClick',
  dblclick: 'onDoubleClick',
  contextmenu: 'onContextMenu',
  mousedown: 'onMouseDown',
  pointerdown: 'onPointerDown',
  mouseup: 'onMouseUp',
  pointerup: 'onPointerUp',
  mouseenter: 'onMouseEnter',
  pointerenter: 'onPointerEnter',
  keydown: 'onKeyDown',
}

/** @typedef {keyof typeof REACT_NAMES} EventName */

/** @type {WeakMap<EventTarget, Record<string, unknown>>} */
const added = new WeakMap()

/** @param {EventTarget} target @param {any[]} args Those of addEventListener. */
function noteListener(target, [type, listener]) {
  if (type in REACT_NAMES) added.set(target, { ...added.get(target), [type]: listener })
}

/** @param {Element} element @param {EventName[]} events @returns {unknown} */
function handlerOf(element, ...events) {
  const props = kept(element, '__reactProps$')
  // React listens for everything on its roots and portals, and gives each clickable element an idle `onclick`.
  const own = kept(element, '_reactListening') ? undefined : added.get(element)
  const handlers = events.map((event) => props?.[REACT_NAMES[event]] ?? own?.[event] ?? (props ? null : Reflect.get(element, `on${event}`)))
  return handlers.find(Boolean)
}

module.exports = { handlerOf, noteListener }
