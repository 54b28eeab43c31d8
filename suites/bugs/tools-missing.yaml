dsh-scenario: 1
bug:
  summary: a tool that is given a JSON Schema in place of a flat map is never registered, and the error is hidden
  blame: plugin
  link: https://github.com/lire1131/dsh-undo-savepoint/pull/23
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - new: standard
  - prompt: hello
  - expect: {rows: {reported: active}, tools: {names: [search]}}   # control
  - expect: {tools: {names: [search_saved]}}
    fails: "missing: search_saved"
