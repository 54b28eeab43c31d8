dsh-scenario: 1
title: Every key and verb. It is read, not run
bug: {summary: it forgets, builds: [0.2.1-rc.2], blame: plugin, link: "https://example.org/1"}
min_host: 0.1.5rc1
config: every-key.yaml
plugin: ${fixtures}/plugins/sound/notes
companions: [dsh-badge@2.0.0]
rows:
  bridge: {command: "${engine.command}", args: "${engine.args}", url: "${witness.url}"}
patch: [{id: tool-web, disabled: true}]
env: {MODE: fast}
files: {a.json: {b: 1}}
workspace: {plan.txt: buy milk}
skills: {greet: Say hello.}
engine: scripted
timeouts: {turn: 20}
fresh: true
steps:
  - {new: standard, name: first, cell: [standard, created]}
  - switch: minimal
  - prompt: Read the plan
    replies:
      - {call: read, arguments: {file_path: "${workspace}/plan.txt"}, text: Reading.}
      - calls: [{call: working_directory}, {call: working_directory}]
      - {echo: true}
  - {prompt: Fail, replies: [{error: 400, text: refused}], ends: error}
  - {prompt: Break off, replies: [{cut: Half}], ends: any}
  - {prompt: Hang, replies: [{stall: Hm}]}
  - cancel
  - export
  - restart:
    repairs: false
  - kill
  - new
  - use: first
  - remove
  - add
  - add: dsh-other@1.0.0
  - remove: dsh-other
  - patch: []
  - {rpc: session/list, arguments: {id: "${session}"}, matches: {}}
  - {rpc: absent/method, error: not-found}
  - {route: /notes, method: POST, headers: {X-A: b}, body: text, status: 201, contains: ok, matches: {a: 1}}
  - witness
  - misbehave: [dies]
  - page: zh
  - pick: standard
  - {send: 你好, replies: [好], ends: completed}
  - send: Again
  - click: More
  - open: first
  - download
  - expect:
      rows: {notes: active}
      preset: minimal
      answered_by: host
      reply: 好
      tools: {names: [read], absent: [debug_dump], count: 9}
      request: {contains: plan, lacks: [secret], names_only_offered_tools: true}
      result: {tool: read, contains: milk, error: false}
      kept: [preset, tools, history, turns]
      log: valid
      workspace: {plan.txt: milk}
      home: untouched
      page: {text: Notebook, selector: .notes, within: 5}
    fails: resume.tools
