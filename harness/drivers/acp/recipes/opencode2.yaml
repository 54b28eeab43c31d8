version: 2.2.5
npm: ["@opencode/cli-${os}-${arch}@${version}"]
command: ["${modules}/@opencode/cli-${os}-${arch}/bin/opencode${exe}", acp]
own_command: [opencode, acp]
env:
  OPENCODE_DISABLE_AUTOUPDATE: "1"
  OPENCODE_DISABLE_MODELS_FETCH: "1"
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
    # A leading minus removes a plugin. These look for model servers on local ports, or online.
    plugin:
      - -opencode.provider.ollama
      - -opencode.provider.lmstudio
      - -opencode.provider.vllm
      - -opencode.provider.opencode
# Its model gets no function for an MCP tool. The prompt describes it, and the model writes JavaScript.
mcp_calls:
  - name: execute
    arguments: {code: 'return await tools["${server}"].${tool}({})'}
lacks: [sse]
defects:
  private-servers:
    reason: OpenCode shares MCP servers between the sessions of one process and folder
    says: a session without
  first-prompt:
    reason: OpenCode 2 answers session/new a moment before its model is told of the session's MCP tools
    says: too soon for the tool
    # On a busy machine the prompt is often slow enough.
    race: true
