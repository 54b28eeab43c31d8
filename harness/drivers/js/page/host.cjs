// What the page knows of its host.
const { originOf } = require('./owners.cjs')

/** Ask a route with the page's own login. The body comes in base64. @param {string} path @param {string} method */
async function request(path, method) {
  const response = await fetch(path, { method })
  const reader = new FileReader()
  reader.readAsDataURL(await response.blob())
  await new Promise((resolve) => { reader.onloadend = resolve })
  return [response.status, String(reader.result).split('base64,')[1] ?? '']
}

/** The packages that the page loads, the custom properties that its styles define, and the paths of its bundles. */
function boot() {
  /** @type {{ entries?: { id: string }[], batches?: { url: string }[] } | undefined} */
  const list = /** @type {any} */ (window).__DSH_BOOT__
  const styles = Array.from(document.querySelectorAll('[style]'), (element) => element.getAttribute('style'))
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) {
    try {
      styles.push(...Array.from(sheet.cssRules, (rule) => rule.cssText))
    } catch {
      // A sheet of another origin cannot be read.
    }
  }
  const bundles = (list?.batches ?? []).map(({ url }) => new URL(url, document.baseURI))
  return [
    list?.entries?.map(({ id }) => id) ?? null,
    styles.join('\n').match(/--[\w-]{1,200}\s*:/g)?.join('') ?? '',
    bundles.map(({ pathname, search }) => pathname + search),
  ]
}

/** The paths of the scripts that the page has loaded from its host. */
function scripts() {
  const loaded = performance.getEntriesByType('resource').map(({ name }) => new URL(name))
  const own = loaded.filter(({ origin, pathname }) => origin === location.origin && /^\/assets\/.*\.js$/.test(pathname))
  return [...own.map(({ pathname }) => pathname), ...(boot()[2] ?? [])]
}

/** The session on screen, in a page before 0.2, whose markup does not tell. */
const storedSession = () => JSON.parse(localStorage['dsh.sessions.current'] ?? '{}').sessionId

/** Open what the host has folded in the conversation, and say whether there was any. */
function unfoldTurns() {
  const folded = [...document.querySelectorAll('[data-chat-flow] button[aria-expanded=false]:not([aria-haspopup])')]
    .filter((button) => button.checkVisibility() && /^(@deepseek-ai\/|$)/.test(originOf(button).owner))
    .filter((button) => !button.closest('[data-turn-tail], [data-slot="tool.call.toolview"]'))
  for (const button of folded) /** @type {HTMLElement} */ (button).click()
  return folded.length > 0
}

module.exports = { boot, request, scripts, storedSession, unfoldTurns }
