import { defineTool } from '@deepseek-ai/dsh-tools'

export const inject = ['tools']

function count({ text, ignore }) {
  const words = text.split(/\s+/).filter(Boolean)
  return words.filter((word) => !ignore.includes(word)).length
}

export function apply(ctx) {
  ctx.tools.register(defineTool({
    name: 'word_count',
    description: 'Count the words in a text.',
    parameters: {
      text: { type: 'string', required: true, description: 'The text to count.' },
      ignore: { type: 'array', items: { type: 'string' }, description: 'Words to leave out.' },
    },
    output: {
      schema: { type: 'integer' },
      render: (_args, total) => [{ type: 'text', text: `${total} words` }],
    },
    execute: async (args) => count(args),
  }))
}
