dsh-scenario: 1
bug:
  summary: an ACP preset that only marks the session has no file, shell or skill tool
  blame: plugin
min_host: 0.2.1rc2
config: hosts/bridge.yaml
steps:
  - new: acp-sound   # control
  - route: /dsh-e2e/tools?session=${session}
    matches: {tools: [write]}
  - new: acp-no-tools
  - route: /dsh-e2e/tools?session=${session}
    matches: {tools: [write]}
    fails: has no item like "write"
