version: 1.19.5
npm: ["opencode-${os}-${arch}@${version}"]
command: ["${modules}/opencode-${os}-${arch}/bin/opencode${exe}", acp]
own_command: [opencode, acp]
env:
  OPENCODE_DISABLE_AUTOUPDATE: "1"
  OPENCODE_DISABLE_MODELS_FETCH: "1"
  OPENCODE_DISABLE_LSP_DOWNLOAD: "1"
  OPENCODE_DISABLE_DEFAULT_PLUGINS: "1"
  OPENCODE_PURE: "1"
  # It installs its plugin kit in the background, whatever the switches above say.
  npm_config_offline: "true"
files:
  .config/opencode/opencode.json:
    model: scripted/m
    autoupdate: false
    share: disabled
    snapshot: false
    permission: {"*": "${approval}"}
    enabled_providers: [scripted]
    provider:
      scripted:
        npm: "@ai-sdk/openai-compatible"
        options: {baseURL: "${model.url}/v1", apiKey: "${model.key}"}
        models:
          m: {tool_call: true, limit: {context: 1000000, output: 4096}}
read_call:
  name: read
  arguments: {filePath: "${path}"}
plan_call: {name: todowrite, arguments: {todos: [{content: "${task}", status: pending, priority: high}]}}
shell_call: {name: bash, arguments: {command: "${command}", description: Greet}}
lacks: []
defects:
  private-servers:
    reason: OpenCode shares MCP servers between the sessions of one process and folder
    says: a session without
