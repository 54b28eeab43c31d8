// Whether the machine has a font for what the page shows.

const SIZE = 24

/** @param {string} character */
function drawn(character) {
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(SIZE, SIZE).getContext('2d'))
  pen.font = `${SIZE}px ${getComputedStyle(document.body).fontFamily}`
  pen.textBaseline = 'top'
  pen.fillText(character, 0, 0)
  return pen.getImageData(0, 0, SIZE, SIZE).data.join()
}

/** Characters that no font has are all drawn as the same box. @param {string} one @param {string} other */
const lookAlike = (one, other) => drawn(one) === drawn(other)

// biome-ignore lint/performance/useDomNodeTextContent: only text that is drawn counts.
const showsChineseAsBoxes = () => /\p{Script=Han}/u.test(document.body?.innerText ?? '') && lookAlike('中', '文')

module.exports = { lookAlike, showsChineseAsBoxes }
