dsh-scenario: 1
bug:
  summary: a widget aimed at a slot that the host lacks never appears, and the console is clean
  blame: plugin
  link: https://github.com/zhu1090093659/dsh-web/issues/187
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - page
  - expect: {page: {text: Widget in a slot}}   # control, from the same bundle
  - expect: {page: {text: Widget in a former slot, within: 1}}
    fails: does not show
