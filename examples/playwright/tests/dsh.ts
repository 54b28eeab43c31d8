// Playwright's `test`, with the control address of `dsh-e2e serve` as the fixture `dsh`. Copy this file as it is.
import { test as base, expect } from '@playwright/test'

type Reply = string | { call: string; arguments?: object } | { echo: true } | Record<string, unknown>
type ModelRequest = {
  session: string
  system: string
  messages: { role: string; text: string; calls: { name: string; arguments: unknown }[]; isError: boolean }[]
  tools: { name: string; description: string; parameters: unknown }[]
}
type SentRequest = { method: string; url: string; headers: Record<string, string>; body: string; status: number }
type CannedAnswer = { status: number; headers: Record<string, string>; body: string }

async function control<Answer>(method: string, path: string, body?: object): Promise<Answer> {
  const response = await fetch(`${process.env.DSH_E2E_CONTROL_URL}${path}`, { method, body: JSON.stringify(body) })
  const answer = await response.json()
  if (!response.ok) throw new Error(answer.error)
  return answer
}

const dsh = {
  /** Say what the model answers in the turn of this prompt, with one reply for each of its requests. */
  script: (prompt: string, ...replies: Reply[]) => control('POST', '/replies', { prompt, replies }),
  /** What the model was sent in this test. */
  requests: () => control<ModelRequest[]>('GET', '/requests'),
  /** What the plugin and its page sent in this test to services with canned answers. */
  sent: () => control<SentRequest[]>('GET', '/sent'),
}

export const test = base.extend<{ dsh: typeof dsh }>({
  dsh: [
    async ({ context, baseURL }, use) => {
      // On a machine with no network Chromium says that it is offline, and the host's page then never connects.
      await context.addInitScript(() => Object.defineProperty(Navigator.prototype, 'onLine', { get: () => true }))

      // The page gets the same canned answers as the plugin's code in the host.
      await context.route((url) => url.origin !== baseURL, async (route, request) => {
        const asked = { method: request.method(), url: request.url(), headers: request.headers(), body: request.postData() }
        const answer = await control<CannedAnswer | null>('POST', '/canned', asked)
        await (answer ? route.fulfill(answer) : route.continue())
      })

      // dsh-e2e sees what the plugin throws in the host, but this browser is ours to watch.
      const errors: Error[] = []
      context.on('weberror', (uncaught) => errors.push(uncaught.error()))

      await use(dsh)

      const { unused } = await control<{ unused: object[] }>('POST', '/reset')
      expect(errors, 'uncaught errors in the page').toEqual([])
      expect(unused, 'replies that the model was never asked for').toEqual([])
    },
    { auto: true },
  ],
})

export { expect }
