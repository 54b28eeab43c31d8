import { defineTool } from '@deepseek-ai/dsh-tools'

export const inject = ['tools']

export function apply(ctx) {
  ctx.tools.register(defineTool({
    name: 'weather',
    description: 'Tell the weather in a city.',
    parameters: { city: { type: 'string', required: true, description: 'The name of the city.' } },
    output: { schema: { type: 'string' }, render: (_args, text) => [{ type: 'text', text }] },
    async execute({ city }, { signal }) {
      const response = await fetch(`https://api.weather.test/now?${new URLSearchParams({ city })}`, { signal })
      if (!response.ok) throw new Error(`The weather service answered ${response.status}.`)
      const { temperature, sky } = await response.json()
      return `${city}: ${temperature} °C, ${sky}`
    },
  }))
}
