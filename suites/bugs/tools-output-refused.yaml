dsh-scenario: 1
bug:
  summary: a tool does its work, and the host refuses a result that breaks the tool's own schema
  blame: plugin
  link: https://github.com/anweat/dsh-web-search-pro/issues/23
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - new: standard
  - prompt: search twice
    replies:
      - {call: search, arguments: {label: a}}
      - {call: search_more, arguments: {label: a}}
      - Done.
  - expect: {result: {tool: search, contains: 2 hits}}   # control
  - expect: {result: {tool: search_more, contains: 2 hits}}
    fails: value.source
