import { defineConfig } from '@playwright/test'
import config from './playwright.config'

export default defineConfig(config, { testMatch: 'record.ts', timeout: 0, use: { headless: false } })
