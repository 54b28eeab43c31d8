dsh-scenario: 1
bug:
  summary: a tool's schema has no `required` list, which some providers refuse
  blame: plugin
  link: https://github.com/aqiu817/dsh-llm-agentrouter/pull/2
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - new: standard
  - prompt: hello
  - expect: {tools: {names: [search], schemas_list_required: true}}   # control
  - expect: {tools: {names: [search_all], schemas_list_required: true}}
    fails: "no `required` list: search_all"
