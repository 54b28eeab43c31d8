import { readFile, writeFile } from 'node:fs/promises'
import { json } from 'node:stream/consumers'
import { dshHomePath } from '@deepseek-ai/dsh-home-paths'
import { defineTool } from '@deepseek-ai/dsh-tools'

export const inject = ['connection', 'tools', 'webServer']

export async function apply(ctx) {
  const file = dshHomePath('greeter.json')
  let settings = await readFile(file, 'utf8').then(JSON.parse, () => ({ greeting: 'Hello', shout: false }))

  ctx.tools.register(defineTool({
    name: 'greet',
    description: 'Greet somebody.',
    parameters: { name: { type: 'string', required: true, description: 'Whom to greet.' } },
    output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
    execute: async ({ name }) => `${settings.greeting}, ${name}${settings.shout ? '!' : '.'}`,
  }))

  async function handler(request, response) {
    // The host asks for no login on a plugin's route, so any web page could call it.
    const rejection = ctx.connection.requestRejection(request)
    if (rejection) return response.writeHead(rejection).end()
    if (request.method === 'PUT') {
      const { greeting, shout } = (await json(request).catch(() => null)) ?? {}
      if (typeof greeting !== 'string' || typeof shout !== 'boolean') {
        return response.writeHead(400).end('Send a greeting and shout.')
      }
      settings = { greeting, shout }
      await writeFile(file, JSON.stringify(settings))
    }
    response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(settings))
  }

  ctx.effect(() => ctx.webServer.register({ kind: 'exact', path: '/greeter/settings', handler }))
}
