dsh-scenario: 1
bug:
  summary: the engine lists an MCP server's tools and never offers them to its model
  blame: engine
  link: https://github.com/NousResearch/hermes-agent/issues/101289
min_host: 0.2.1rc2
config: hosts/bridge.yaml
steps:
  - new: acp-sound
  - witness   # control
  - misbehave: hides-tools
  - new: acp-sound
  - witness:
    fails: '"offered to the model"'
