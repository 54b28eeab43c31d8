dsh-scenario: 1
bug:
  summary: a client bundle that registers under an old name breaks the page
  blame: plugin
  link: https://github.com/feibi-mochi/deepseek-harness-control-center/issues/1
min_host: 0.2.1rc2
config: false
steps:
  - page   # control
  - add: ${fixtures}/plugins/faulty/client-wrong-id
  - expect: {rows: {client-wrong-id: active}}
  - page:
    fails: dsh-client-wrong-id
