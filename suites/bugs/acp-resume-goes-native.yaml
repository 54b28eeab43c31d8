dsh-scenario: 1
bug:
  summary: after a restart the native model answers an ACP session, with no warning
  blame: plugin
min_host: 0.2.1rc2
config: hosts/bridge.yaml
steps:
  - {new: acp-sound, name: control}
  - prompt: hello
  - new: acp-resume
  - prompt: hello
  - expect: {answered_by: engine}
  - restart
  - prompt: again
  - expect: {preset: acp-resume, answered_by: engine}
    fails: the native model answered
  - use: control
  - prompt: again
  - expect: {answered_by: engine, kept: history}
