"""What a loaded page knows of client bundles and design tokens."""

import msgspec

from harness.evidence.plugin_host import ClientBundle
from harness.ui.page import DshPage

# A component that is not on screen has not added its styles yet, so the bundles' text is searched as well.
PROBE = r"""async (withTokens) => {
  const boot = window.__DSH_BOOT__
  const texts = []
  if (withTokens) {
    for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) {
      try { texts.push(...Array.from(sheet.cssRules, (rule) => rule.cssText)) } catch { /* of another origin */ }
    }
    texts.push(...Array.from(document.querySelectorAll('[style]'), (element) => element.style.cssText))
    texts.push(...await Promise.all((boot?.batches ?? []).map(async ({ url }) => (await fetch(url)).text())))
  }
  const definition = /(--[\w-]{1,200})(?:\s*:|\\?["'`])/g
  const tokens = texts.flatMap((text) => Array.from(text.matchAll(definition), (match) => match[1]))
  return { boot_list: boot?.entries?.map(({ id }) => id) ?? null, tokens: [...new Set(tokens)] }
}"""


async def read_bundles(page: DshPage, *, tokens: bool) -> ClientBundle:
    with page.acting("read the boot list"):
        return msgspec.convert(await page.raw.evaluate(PROBE, tokens), ClientBundle)
