import { test } from './dsh'

// `npm run record` opens the page and Playwright's inspector. Press Record there, and copy its code into a test.
test('record', async ({ page }) => {
  await page.goto('/')
  await page.pause()
})
