// Windows has no SIGTERM, only a kill. This preload lets a file stand for the signal, so the host ends in its own way.
const { existsSync } = require('node:fs')

const POLL_MS = 50
const ENDED_BY_SIGTERM = 143
const request = process.env.E2E_STOP_REQUEST

// Workers and programs that the host starts must not heed the request, nor load this file.
delete process.env.E2E_STOP_REQUEST
delete process.env.NODE_OPTIONS

if (request) {
  const timer = setInterval(() => {
    if (!existsSync(request)) return
    clearInterval(timer)
    if (!process.emit('SIGTERM', 'SIGTERM')) process.exit(ENDED_BY_SIGTERM)
  }, POLL_MS)
  timer.unref()
}
