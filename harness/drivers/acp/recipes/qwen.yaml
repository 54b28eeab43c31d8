version: 0.24.4
npm: ["@qwen-code/qwen-code@${version}"]
command: ["${node}", "${modules}/@qwen-code/qwen-code/cli-entry.js", --acp]
own_command: [qwen, --acp]
env:
  OPENAI_BASE_URL: ${model.url}/v1
  OPENAI_API_KEY: ${model.key}
  OPENAI_MODEL: m
  # Without this its model is never told of a session's servers.
  QWEN_CODE_LEGACY_MCP_BLOCKING: "1"
files:
  .qwen/settings.json:
    security: {auth: {selectedType: openai}}
    tools: {approvalMode: "${approval}"}
    general: {enableAutoUpdate: false}
    privacy: {usageStatisticsEnabled: false}
    telemetry: {enabled: false}
    memory: {enableManagedAutoMemory: false, enableManagedAutoDream: false}
    ui: {enableFollowupSuggestions: false}
approval: {ask: default, allow: yolo}
# Its model looks a tool up before it may call it.
mcp_calls:
  - name: tool_search
    arguments: {query: "select:mcp__${server}__${tool}"}
  - name: tool_call
    arguments: {name: "mcp__${server}__${tool}", arguments: {}}
read_call:
  name: read_file
  arguments: {file_path: "${path}"}
plan_call: {name: todo_write, arguments: {todos: [{id: "1", content: "${task}", status: pending}]}}
shell_call: {name: run_shell_command, arguments: {command: "${command}", is_background: false}}
lacks: []
