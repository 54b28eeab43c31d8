# Our own engine. `scripted:FAULT` makes it misbehave; harness/drivers/acp/scripted/faults.py lists the faults.
version: "1"
command: ["${python}", -P, -m, harness.drivers.acp.scripted]
env:
  OPENAI_BASE_URL: ${model.url}/v1
  OPENAI_API_KEY: ${model.key}
  SCRIPTED_APPROVAL: ${approval}
  PYTHONUSERBASE: ${python.userbase}
plan_call:
  name: update
  arguments: {updates: [{sessionUpdate: plan, entries: [{content: "${task}", priority: high, status: pending}]}]}
shell_call: {name: terminal, arguments: {command: "${command}"}}
lacks: []
