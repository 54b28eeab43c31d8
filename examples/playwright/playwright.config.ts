import { defineConfig } from '@playwright/test'

const { DSH_E2E_URL, DSH_E2E_STORAGE_STATE, DSH_E2E_CHROMIUM } = process.env
if (!DSH_E2E_URL) throw new Error('Run the tests through dsh-e2e, with `npm test`.')

export default defineConfig({
  testDir: 'tests',
  // The tests share one host and one scripted model.
  workers: 1,
  // The host's page is large, and a CI machine may be slow to load it.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  use: {
    baseURL: DSH_E2E_URL,
    storageState: DSH_E2E_STORAGE_STATE,
    locale: 'en-US',
    actionTimeout: 30_000,
    launchOptions: { executablePath: DSH_E2E_CHROMIUM },
  },
})
