dsh-scenario: 1
bug:
  summary: a preset chosen in the page's picker shows the engine's name while the native model answers
  blame: plugin
min_host: 0.2.1rc2
config: hosts/bridge.yaml
steps:
  - new: acp-picker   # control: creating the session with the preset hides the bug
  - prompt: hello
  - expect: {answered_by: engine}
  - page
  - pick: acp-picker
  - send: hello from the page
  - expect: {preset: acp-picker, answered_by: engine}
    fails: the native model answered
