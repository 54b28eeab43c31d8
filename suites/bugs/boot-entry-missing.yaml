dsh-scenario: 1
bug:
  summary: a package whose export points at a file that it does not hold never starts
  blame: plugin
  link: https://github.com/Links2008/DeepSeek-Harness-Desktop/issues/5
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - expect: {rows: {word-count: active}}   # control
  - expect: {rows: {entry-left-out: active}}
    fails: lib/index.js
