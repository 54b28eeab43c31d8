# The reference bridge, with one preset for each fault. The preset acp-sound is the control.
companions:
  - ../../../fixtures/plugins/reference-bridge
  - ../../../fixtures/plugins/bridge-faults
  - ../../../fixtures/plugins/tool-probe
rows:
  reference-bridge:
    engines:
      - &engine {id: sound, command: "${engine.command}", args: "${engine.args}", permissionMode: bypass}
      - {<<: *engine, id: no-tools}
      - {<<: *engine, id: resume}
      - {<<: *engine, id: picker}
      - {<<: *engine, id: reload}
  bridge-faults:
    faults:
      marker-only-preset: [no-tools]
      resume-falls-back-to-native: [resume]
      picker-bypasses-factory: [picker]
      mcp-dropped-on-load: [reload]
files:
  storages/mcp_connector.json:
    tables:
      connections:
        witness: {transport: streamable-http, url: "${witness.url}", headers: "${witness.headers}"}
