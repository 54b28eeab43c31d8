# yaml-language-server: $schema=../../harness/schemas/config.json
plugin: .
files:
  greeter.json: {greeting: 你好, shout: false}
expect:
  tools:
    standard:
      names: [greet]
      schemas_list_required: true
    minimal: {count: 4, absent: [write]}
  calls:
    - tool: greet
      arguments: {name: Ada}
      contains: 你好, Ada.
  routes:
    - path: /greeter/settings
      matches: {greeting: 你好}
    - path: /greeter/settings
      method: PUT
      body: {greeting: 1}
      status: 400
  rpc:
    - method: pluginInventory/list
      matches:
        entries: [{moduleName: dsh-greeter, fiberPhase: active}]
  page:
    - click: [More, Settings, Greeter]
      text: Shout
