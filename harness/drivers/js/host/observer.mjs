// Reads what no RPC of the host tells. It registers one route, and changes nothing else.
const PENDING = 0
const LOADING = 1
const FAILED = 3
const SLOW_START_MS = 2000

function* fibers(ctx) {
  for (const runtime of ctx.registry.values()) yield* runtime.fibers
}

function innermost(error) {
  const seen = new Set()
  while (error?.cause !== undefined && !seen.has(error)) {
    seen.add(error)
    error = error.cause
  }
  return String(error)
}

// A row stays active when something that it started with ctx.plugin or ctx.inject fails.
async function parts(ctx) {
  const found = []
  for (const fiber of [...fibers(ctx)]) {
    if (!fiber.entry || fiber.parent.fiber.entry !== fiber.entry) continue
    const row = fiber.entry.options.id
    if (fiber.state === FAILED) found.push({ row, error: await fiber.await().then(() => '', innermost) })
    if (fiber.state === PENDING) {
      found.push({ row, waits_for: Object.keys(fiber.inject).filter((name) => fiber.ctx.get(name) === undefined) })
    }
  }
  return found
}

function registry(ctx, session) {
  const tools = ctx.get('tools')
  const agent = session ? ctx.get('agents').get(session) : undefined
  if (session && !agent) return null
  const names = (scope) => tools.schemas(scope).map(({ name }) => name)
  const isHidden = (name) => ![undefined, tools.get(name)].includes(tools.get(name, agent))
  return { visible: names(agent), hidden: names().filter(isHidden) }
}

// While an apply does not return, the host prints nothing at all.
function tellOfSlowRows(ctx) {
  let told = ''
  const timer = setInterval(() => {
    const loading = [...fibers(ctx)].filter((fiber) => fiber.state === LOADING && fiber.entry?.fiber === fiber)
    const rows = loading.map(({ entry }) => `${entry.options.id} (${entry.options.name})`).join(', ')
    if (rows && rows !== told) console.error(`dsh-e2e: apply has not returned yet in row ${rows}`)
    told = rows
  }, SLOW_START_MS)
  timer.unref()
  return () => clearInterval(timer)
}

export function apply(ctx, { path }) {
  ctx.effect(() => tellOfSlowRows(ctx))
  ctx.inject(['webServer'], (inner) => {
    inner.effect(() => inner.webServer.register({
      kind: 'exact',
      path,
      async handler(request, response) {
        const query = new URL(request.url, 'http://localhost').searchParams
        const answer = query.has('session') ? registry(ctx, query.get('session')) : await parts(ctx)
        response.end(JSON.stringify(answer))
      },
    }))
  })
}
