# The host's own ACP server. It comes with the host, so there is nothing to install.
command: ["${dsh}", acp]
env:
  DSH_HOME: ${home}/.dsh
  DSH_TELEMETRY_MODE: DISABLED
  DEEPSEEK_BASE_URL: ${model.url}
  DEEPSEEK_API_KEY: ${model.key}
  PKG_NATIVE_CACHE_PATH: ${dsh.native}
read_call:
  name: read
  arguments: {file_path: "${path}"}
plan_call: {name: todo_write, arguments: {todos: [{content: "${task}", status: pending}]}}
shell_call: {name: bash, arguments: {command: "${command}", description: Greet}}
lacks: [sse, load, commands, permission]
