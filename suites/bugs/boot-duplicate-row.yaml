dsh-scenario: 1
bug:
  summary: of two plugins that insert the same row id, one is dropped without a word
  blame: plugin
  link: https://github.com/JUANWANG-BUAA/dsh-full-remote/issues/12
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - rpc: pluginInventory/list   # control: dsh-rival-row has the row "notes"
    matches: {entries: [{entryId: "include:notes", moduleName: dsh-rival-row, fiberPhase: active}]}
  - rpc: pluginInventory/list
    matches: {entries: [{moduleName: dsh-notes}]}
    fails: has no item like
