// WCAG's contrast ratio: guessed from styles, which is cheap, and measured on pixels, which is sure.
const { lineOf } = require('./tree.cjs')

const GREYED_OUT = '--dsw-alias-label-dimmed'

/** @param {ArrayLike<number>} bytes @param {number} at Where a pixel's red, green and blue start. */
function luminance(bytes, at = 0) {
  const linear = (/** @type {number} */ byte) => (byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4)
  return 0.2126 * linear(bytes[at]) + 0.7152 * linear(bytes[at + 1]) + 0.0722 * linear(bytes[at + 2])
}

/** @param {number} one @param {number} other */
const ratio = (one, other) => (Math.max(one, other) + 0.05) / (Math.min(one, other) + 0.05)

/** @param {number} width @param {number} height */
const newCanvas = (width, height) =>
  /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(width, height).getContext('2d', { willReadFrequently: true }))

/** @type {OffscreenCanvasRenderingContext2D | undefined} */
let palette

/** The luminance of CSS colours that are painted one over the other. @param {string[]} colours */
function blend(colours) {
  palette ??= newCanvas(1, 1)
  for (const colour of ['white', ...colours]) {
    palette.fillStyle = colour
    palette.fillRect(0, 0, 1, 1)
  }
  return luminance(palette.getImageData(0, 0, 1, 1).data)
}

/**
 * `contrast` is 0 where the styles cannot tell, as on a picture or a gradient. Texts of one `paint` look alike.
 * Siblings behind the text are left out.
 * @param {Element} element
 */
function guess(element) {
  const styles = lineOf(element).map((each) => getComputedStyle(each))
  const opacity = styles.reduce((product, style) => product * Number(style.opacity), 1)
  const solid = styles.findIndex(({ backgroundColor }) => backgroundColor.startsWith('rgb('))
  const images = styles.slice(0, solid + 1 || undefined).map((style) => style.backgroundImage)
  const effects = [...images, ...styles.map((style) => style.filter)].filter((each) => each !== 'none')
  const behind = styles.map((style) => style.backgroundColor).reverse()
  const ink = styles[0].webkitTextFillColor
  const contrast = ratio(blend(behind), blend([...behind, `color-mix(in srgb, ${ink} ${opacity * 100}%, transparent)`]))
  const isGreyedOut = blend([ink]) === blend([styles[0].getPropertyValue(GREYED_OUT) || 'red'])
  return { isGreyedOut, contrast: effects.length ? 0 : contrast, opacity, paint: [ink, opacity, blend(behind), ...effects].join().slice(0, 300) }
}

/** The box of an element's text alone, so that a border or an icon does not count. @param {Element} element */
function textBox(element, wanted = '') {
  if (element.matches('input, textarea, select')) {
    const { x, y, width, height } = element.getBoundingClientRect()
    return { x: x + 4, y: y + 4, width: Math.max(1, width * 0.6), height: Math.max(1, Math.min(height - 8, 24)) }
  }
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT)
  const drawn = []
  while (walker.nextNode()) {
    const range = new Range()
    range.selectNodeContents(walker.currentNode)
    const { x, y, width, height, right, bottom } = range.getBoundingClientRect()
    const onScreen = right > 1 && bottom > 1 && x < innerWidth - 1 && y < innerHeight - 1
    const text = String(range).trim().toLowerCase()
    if (width >= 1 && height >= 1 && onScreen && text) drawn.push({ text, box: { x, y, width, height } })
  }
  return (drawn.find(({ text }) => text.includes(wanted.toLowerCase())) ?? drawn[0])?.box
}

/** Between the brightest and the darkest pixel. @param {string} png In base64. */
async function measure(png) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (byte) => byte.charCodeAt(0))]))
  const canvas = newCanvas(image.width, image.height)
  canvas.drawImage(image, 0, 0)
  const { data } = canvas.getImageData(0, 0, image.width, image.height)
  let [darkest, brightest] = [1, 0]
  for (let at = 0; at < data.length; at += 4) {
    darkest = Math.min(darkest, luminance(data, at))
    brightest = Math.max(brightest, luminance(data, at))
  }
  return ratio(brightest, darkest)
}

module.exports = { guess, measure, textBox }
