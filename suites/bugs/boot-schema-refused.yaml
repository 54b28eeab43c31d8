dsh-scenario: 1
bug:
  summary: a nested object parameter without additionalProperties stops the plugin from starting
  blame: plugin
  link: https://github.com/flymysql/dsh-remote/issues/9
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - expect: {rows: {word-count: active}}   # control
  - expect: {rows: {refused-schema: active}}
    fails: additionalProperties
