import { expect, test } from './dsh'

test('the model gets the weather from the tool', async ({ page, dsh }) => {
  await dsh.script('Is it cold in Oslo?', { call: 'weather', arguments: { city: 'Oslo' } }, 'Take a coat.')

  await page.goto('/')
  await page.getByRole('textbox', { name: 'Describe what you want' }).fill('Is it cold in Oslo?')
  await page.getByRole('button', { name: 'Send message' }).click()
  await expect(page.getByText('Take a coat.')).toBeVisible()

  const [, second] = await dsh.requests()
  expect(second.messages).toContainEqual(expect.objectContaining({ role: 'tool', text: 'Oslo: 12 °C, cloudy' }))
  expect(await dsh.sent()).toMatchObject([{ method: 'GET', url: 'https://api.weather.test/now?city=Oslo' }])
})

test('the settings page asks in the chosen units', async ({ page, dsh }) => {
  await page.goto('/')
  await page.getByRole('button', { name: 'Account menu' }).click()
  await page.getByRole('menuitem', { name: 'Settings' }).click()
  await page.getByRole('button', { name: 'Weather' }).click()
  await page.getByRole('textbox', { name: 'City' }).fill('Boston')
  await page.getByRole('combobox', { name: 'Units' }).selectOption('Fahrenheit')
  await page.getByRole('button', { name: 'Look up' }).click()

  await expect(page.getByText('Boston: 54 °F, cloudy')).toBeVisible()
  expect(await dsh.sent()).toMatchObject([{ url: 'https://api.weather.test/now?city=Boston&units=imperial' }])
})
