dsh-scenario: 1
bug:
  summary: MCP tools work at first, and are gone once the engine has been started again
  blame: plugin
  link: https://github.com/william0wang/zcode-acp/issues/193
min_host: 0.2.1rc2
config: hosts/bridge.yaml
steps:
  - {new: acp-sound, name: control}
  - witness
  - new: acp-reload
  - witness
  - restart
  - witness:
    fails: '"sent in session/load"'
  - use: control
  - witness
