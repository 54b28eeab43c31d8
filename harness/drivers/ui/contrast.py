"""Measure on the screen's pixels whether text can be seen. To Playwright, black on black is visible."""

import base64

from playwright.async_api import Locator

# The box of the text alone, so that a border or an icon beside it does not count.
TEXT_BOX = """(element, wanted) => {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT)
  const drawn = []
  while (walker.nextNode()) {
    const range = new Range()
    range.selectNodeContents(walker.currentNode)
    const { x, y, width, height, right, bottom } = range.getBoundingClientRect()
    const onScreen = right > 1 && bottom > 1 && x < innerWidth - 1 && y < innerHeight - 1
    if (width >= 1 && height >= 1 && onScreen && walker.currentNode.data.trim()) {
      drawn.push({ text: walker.currentNode.data.toLowerCase(), box: { x, y, width, height } })
    }
  }
  return (drawn.find(({ text }) => text.includes(wanted.toLowerCase())) ?? drawn[0])?.box
}"""
# WCAG's contrast ratio, between the brightest and the darkest pixel.
RATIO = """async png => {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), byte => byte.charCodeAt(0))]))
  const canvas = new OffscreenCanvas(image.width, image.height).getContext('2d')
  canvas.drawImage(image, 0, 0)
  const { data } = canvas.getImageData(0, 0, image.width, image.height)
  const linear = at => data[at] <= 10 ? data[at] / 255 / 12.92 : ((data[at] / 255 + 0.055) / 1.055) ** 2.4
  let darkest = 1, brightest = 0
  for (let at = 0; at < data.length; at += 4) {
    const luminance = 0.2126 * linear(at) + 0.7152 * linear(at + 1) + 0.0722 * linear(at + 2)
    darkest = Math.min(darkest, luminance)
    brightest = Math.max(brightest, luminance)
  }
  return (brightest + 0.05) / (darkest + 0.05)
}"""


async def measure_contrast(element: Locator, text: str) -> float | None:
    await element.scroll_into_view_if_needed()
    if not (box := await element.evaluate(TEXT_BOX, text)):
        return None
    png = await element.page.screenshot(clip=box, animations="disabled")
    return float(await element.page.evaluate(RATIO, base64.b64encode(png).decode()))
