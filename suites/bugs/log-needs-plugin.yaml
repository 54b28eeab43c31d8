dsh-scenario: 1
bug:
  summary: a session opens only while the plugin that wrote to it is installed
  blame: plugin
  link: https://github.com/SeverusZh/dsh-plugin-subagent-director/issues/6
min_host: 0.2.1rc2
config: false
plugin: ${fixtures}/plugins/faulty/event-needs-plugin
steps:
  - new: minimal
  - prompt: hello
  - restart
  - prompt: again   # control: a plain restart hides the bug
  - remove
  - restart
  - prompt: once more
    fails: bookmark/added
