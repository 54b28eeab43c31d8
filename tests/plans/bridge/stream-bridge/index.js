// Unlike the reference bridge: public API only, a process for each session, no MCP, no timeout, no routes.
import { spawn } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'

const PRESET = 'outside-agent'
const SHELL = process.platform === 'win32' ? 'tool-pwsh' : 'tool-bash'
const TOOL_ROWS = ['tool-fs', SHELL, 'skill-filesystem', 'tool-skill'].map(id => ({
  id,
  name: `@deepseek-ai/dsh-${id}`,
}))

export const inject = ['agentPresets', 'sessions', 'sessionProjections']

export async function apply(ctx, config) {
  const engines = new Map()
  const unregister = await ctx.agentPresets.register({ id: PRESET, name: 'Outside agent', plugins: TOOL_ROWS })
  ctx.effect(() => unregister)

  async function* answer(session, signal) {
    if (!engines.get(session.id)?.alive) engines.set(session.id, await connect(config, session))
    const events = session.snapshotEvents()
    const position = events.findLast(({ type }) => type === 'step/start').data
    const isPrompt = ({ type, data }) => type === 'user/message' && data.source.kind === 'user'
    const prompt = events.findLast(isPrompt).data.content
    const open = new Set()
    let text = ''
    try {
      await engines.get(session.id).prompt(prompt, signal, update => {
        if (update.sessionUpdate === 'agent_message_chunk') text += update.content.text
        else if (update.toolCallId) logCall(session, position, open, update)
      })
    } finally {
      for (const toolCallId of open) logCall(session, position, open, { toolCallId, status: 'failed' })
    }
    yield { type: 'text-delta', index: 0, text }
    yield { type: 'finish', reason: { kind: 'stop' } }
  }

  ctx.on('llm/stream', (request, next) => {
    const session = request.sessionId && !request.purpose && ctx.sessions.get(request.sessionId)
    const ours = session && ctx.sessionProjections.stateOf(session, 'agentPreset') === PRESET
    return ours ? answer(session, request.signal) : next()
  })
}

function logCall(session, position, open, { sessionUpdate, toolCallId: callId, kind, rawInput, status, content = [] }) {
  const log = (type, message, more) =>
    session.append(type, { ...position, message: { id: randomUUID(), ...message }, ...more }, { surfaceOp: 'append' })
  if (sessionUpdate === 'tool_call') {
    const call = { name: kind ?? 'other', arguments: JSON.stringify(rawInput ?? {}) }
    const source = { kind: 'model', provider: 'acp', model: PRESET }
    const block = { type: 'tool-call', id: callId, ...call }
    log('assistant/message', { role: 'assistant', source, content: [block] }, { stream: [] })
    session.append('tool/call', { ...position, callId, ...call })
    open.add(callId)
  }
  if ((status === 'completed' || status === 'failed') && open.delete(callId)) {
    const result = { toolCallId: callId, isError: status === 'failed', content: content.map(item => item.content) }
    log('tool/result', { role: 'tool', source: { kind: 'tool', callId }, ...result })
  }
}

async function connect({ program, programArgs, memory }, { id, header: { cwd } }) {
  const child = spawn(program, programArgs, { cwd, stdio: ['pipe', 'pipe', 'ignore'] })
  const exited = new Promise(resolve => child.on('close', resolve).on('error', resolve))
  const replies = new Map()
  const send = message => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  let listener
  child.stdin.on('error', () => {})
  createInterface({ input: child.stdout }).on('line', line => {
    const message = JSON.parse(line)
    if (message.method === 'session/update') listener?.(message.params.update)
    else replies.get(message.id)?.(message)
  })

  async function request(method, params) {
    const replied = new Promise(resolve => replies.set(replies.size + 1, resolve))
    send({ id: replies.size, method, params })
    const { result, error } = await Promise.race([
      replied,
      exited.then(() => ({ error: { message: 'the agent is gone' } })),
    ])
    if (error) throw new Error(error.message)
    return result
  }

  await request('initialize', { protocolVersion: 1, clientCapabilities: {} })
  const note = join(memory, id)
  if (existsSync(note)) {
    await request('session/load', { sessionId: readFileSync(note, 'utf8'), cwd, mcpServers: [] })
  } else {
    mkdirSync(memory, { recursive: true })
    writeFileSync(note, (await request('session/new', { cwd, mcpServers: [] })).sessionId)
  }
  const sessionId = readFileSync(note, 'utf8')
  const engine = {
    alive: true,
    prompt(prompt, signal, onUpdate) {
      const cancel = () => send({ method: 'session/cancel', params: { sessionId } })
      signal.addEventListener('abort', cancel)
      listener = onUpdate
      return request('session/prompt', { sessionId, prompt }).finally(() => signal.removeEventListener('abort', cancel))
    },
  }
  exited.then(() => (engine.alive = false))
  return engine
}
