// Whether anything came of the use of a control. Python sees the requests itself.
const { everything, shadowOf } = require('./tree.cjs')

// What a script can do that leaves the document as it is. A browser may lack some of these.
const UNSEEN = {
  storage: 'Storage.setItem Storage.removeItem Storage.clear IDBDatabase.transaction',
  message: 'WebSocket.send Worker.postMessage BroadcastChannel.postMessage window.postMessage Navigator.sendBeacon',
  clipboard: 'Clipboard.writeText Clipboard.write Clipboard.readText Clipboard.read Document.execCommand Navigator.share',
  window: `window.open window.alert window.confirm window.prompt window.print window.showOpenFilePicker window.showSaveFilePicker
    window.showDirectoryPicker HTMLElement.click HTMLInputElement.showPicker Element.requestFullscreen Document.exitFullscreen
    History.pushState History.replaceState History.back Notification.requestPermission MediaDevices.getUserMedia`,
  sound: 'HTMLMediaElement.play HTMLMediaElement.pause AudioScheduledSourceNode.start AudioBufferSourceNode.start AudioContext.resume SpeechSynthesis.speak SpeechSynthesis.cancel',
  view: `Element.scrollIntoView Element.scrollTo Element.scrollBy window.scrollTo HTMLElement.focus Element.animate CSSStyleSheet.insertRule
    CSSStyleSheet.replaceSync CanvasRenderingContext2D.clearRect CanvasRenderingContext2D.fillRect CanvasRenderingContext2D.drawImage
    WebGLRenderingContext.clear WebGL2RenderingContext.clear`,
}
const AT_ANY_CLICK = ['data-input-modality', 'aria-describedby']
// The host's sidebar hides its scroll bars some seconds after the pointer has left it.
const BY_A_TIMER = /\s*\S+_quietBars\b/
const EVENTS = { invalid: 'view', scroll: 'view', hashchange: 'window', beforeunload: 'window' }

/** @type {Set<string>} */
const seen = new Set()
/** @type {MutationObserver | undefined} */
let observer
let valuesBefore = ''

/** At any click the host notes that a pointer is in use, and takes its tooltip away. @param {MutationRecord} record */
function isChange({ type, target, attributeName, oldValue, addedNodes, removedNodes }) {
  const isTooltip = (/** @type {Node} */ node) => node instanceof Element && node.matches('[role=tooltip]')
  if (type === 'childList') return ![...addedNodes, ...removedNodes].every(isTooltip)
  if (!attributeName || !(target instanceof Element)) return true
  const [before, now] = [oldValue, target.getAttribute(attributeName)].map((value) => value?.replace(BY_A_TIMER, ''))
  return !AT_ANY_CLICK.includes(attributeName) && !isTooltip(target) && before !== now
}

/** The browser itself asks for a file or a colour, also at a click on the field's label. @param {EventTarget} target */
const opensPicker = (target) => target instanceof HTMLInputElement && ['file', 'color'].includes(target.type)

/** Not before the first use, so that a page which is only looked at stays as it is. */
function install() {
  for (const [effect, names] of Object.entries(UNSEEN)) {
    for (const [holder, key] of names.split(/\s+/).map((name) => name.split('.'))) {
      const named = Reflect.get(window, holder)
      const object = named?.[key] ? named : named?.prototype
      if (!object?.[key]) continue
      object[key] = new Proxy(object[key], {
        apply(target, self, args) {
          seen.add(effect)
          return target.apply(self, args)
        },
      })
    }
  }
  for (const [event, effect] of Object.entries(EVENTS)) addEventListener(event, () => seen.add(effect), true)
  addEventListener('click', (event) => opensPicker(event.composedPath()[0]) && seen.add('window'), true)
  return new MutationObserver((records) => records.some(isChange) && seen.add('page'))
}

/** No observer sees a field's value change. */
function values() {
  const fields = /** @type {HTMLInputElement[]} */ ([...everything()].filter((each) => each.matches('input, textarea, select')))
  return JSON.stringify(fields.map(({ value, checked }) => [value, checked]))
}

/** Call it with the pointer in its place, so that what follows is the doing of the click. */
async function watch() {
  await new Promise(requestAnimationFrame)
  observer ??= install()
  observer.disconnect()
  for (const root of [document, ...[...everything()].map(shadowOf)]) {
    if (root) observer.observe(root, { subtree: true, childList: true, characterData: true, attributeOldValue: true })
  }
  seen.clear()
  valuesBefore = values()
}

/** The kinds of effect since `watch`. */
function since() {
  if (values() !== valuesBefore) seen.add('page')
  return [...seen]
}

module.exports = { since, watch }
