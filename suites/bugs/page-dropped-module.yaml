dsh-scenario: 1
bug:
  summary: a client bundle that requires a module which the host has dropped breaks the page
  blame: plugin
  link: https://github.com/Moeblack/dsh-message-edit/issues/25
min_host: 0.2.1rc2
config: false
steps:
  - page   # control
  - add: ${fixtures}/plugins/faulty/client-missing-import
  - expect: {rows: {client-missing-import: active}}
  - page:
    fails: "@deepseek-ai/dsh-client-runtime/client"
