dsh-scenario: 1
bug:
  summary: one log whose header has a wrong version breaks session/list for the whole home
  builds: [0.2.1rc2]
  blame: host
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - {route: "/reported/log?version=4", method: POST}
  - rpc: session/list   # control
    arguments: {_request: {}}
  - {route: "/reported/log?version=3", method: POST}
  - rpc: session/list
    arguments: {_request: {}}
    fails: its header identifies v3
  - {route: /reported/log, method: DELETE}
  - rpc: session/list
    arguments: {_request: {}}
