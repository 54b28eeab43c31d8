# Our own engine. `scripted:FAULT` makes it misbehave; harness/acp/scripted/faults.py lists the faults.
version: "1"
command: ["${python}", -P, -m, harness.acp.scripted]
env:
  OPENAI_BASE_URL: ${model.url}/v1
  OPENAI_API_KEY: ${model.key}
  SCRIPTED_APPROVAL: ${approval}
  PYTHONUSERBASE: ${python.userbase}
approval: {ask: ask, allow: allow}
mcp_calls:
  - name: mcp__${server}__${tool}
    arguments: ${arguments}
read_call:
  name: read
  arguments: {path: "${path}"}
