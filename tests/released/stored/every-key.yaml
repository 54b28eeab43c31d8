plugin: dsh-notes@1.0.0
companions: [dsh-badge@2.0.0]
env: {NOTES_MODE: fast, NOTES_DEBUG: true, NOTES_LIMIT: 1.10}
files:
  notes/settings.json: {sorted: true}
workspace:
  draft.md: "# 计划"  # a remark
rows:
  notes: {stateDir: "${home}/notes", command: "${engine.command}", args: "${engine.args}"}
timeouts: {boot: 90, turn: 30, page: 45}
bridge:
  preset: acp-e2e
  second_preset: acp-other
  contract: dsh-multi-acp
  trace: ${home}/trace.log
  tools: [read, write]
  timeout_preset: acp-slow
  without: [mcp-filters, commands]
expect:
  tools:
    standard: {names: [note_add], absent: [debug_dump], schemas_list_required: true}
    minimal: {count: 4}
  calls:
    - {tool: note_add, arguments: {text: milk}, contains: Saved, error: false, preset: standard}
  routes:
    - path: /notes?all=1
      method: put
      headers: {X-Client: test}
      body: {text: milk}
      status: 201
      contains: milk
      matches: {count: 1}
  rpc:
    - {method: agentPresets/list, arguments: {}, matches: {presets: []}}
    - {method: notes/absent, error: not-found}
  workspace:
    site/draft.html: <h1>计划</h1>
  page:
    - {text: Notebook, selector: .notes, click: [More, Settings], themes: [dark], language: zh}
  mcp_server:
    path: /mcp
    port: 8123
    headers: {Authorization: Bearer only-for-tests}
    tools: [run_task]
    calls: [{tool: default_model, contains: deepseek}]
    task: {tool: run_task, arguments: {task: "${prompt}"}, preset: minimal, tools: {count: 3}}
