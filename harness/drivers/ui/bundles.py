"""What a loaded page knows of client bundles and design tokens."""

import re

from harness.drivers.ui.page import DshPage
from harness.evidence.plugin_host import ClientBundle
from harness.system.errors import Halt

PROBE = r"""() => {
  const boot = window.__DSH_BOOT__
  const styles = Array.from(document.querySelectorAll('[style]'), (element) => element.style.cssText)
  for (const sheet of [...document.styleSheets, ...document.adoptedStyleSheets]) {
    try { styles.push(...Array.from(sheet.cssRules, (rule) => rule.cssText)) } catch { /* of another origin */ }
  }
  const bundles = (boot?.batches ?? []).map(({ url }) => new URL(url, document.baseURI))
  return [
    boot?.entries?.map(({ id }) => id) ?? null,
    styles.join('\n').match(/--[\w-]{1,200}\s*:/g)?.join('') ?? '',
    bundles.map(({ pathname, search }) => pathname + search),
  ]
}"""
DEFINITION = re.compile(r"""(--[\w-]{1,200})(?:\s*:|\\?["'`])""", re.ASCII)


async def read_bundles(page: DshPage, *, tokens: bool) -> ClientBundle:
    with page.acting("read the boot list"):
        boot_list, styles, paths = await page.raw.evaluate(PROBE)
    # A component that is not on screen has not added its styles yet, so the bundles' text is searched as well.
    texts = [styles, *[await _bundle_text(page, path) for path in paths]] if tokens else []
    return ClientBundle(boot_list, {token for text in texts for token in DEFINITION.findall(text)})


async def _bundle_text(page: DshPage, path: str) -> str:
    """Not fetched by the page, whose trace would take a second to record these megabytes again."""
    response = await page.instance.request("GET", path, headers={"accept-encoding": "identity"})
    if response.status_code != 200:
        raise Halt("page.tokens", f"the host answered {response.status_code} for the page's bundles at {path[:200]}")
    return response.text
