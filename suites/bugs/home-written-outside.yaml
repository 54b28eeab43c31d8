dsh-scenario: 1
bug:
  summary: a plugin keeps its data in ~/.dsh, whatever DSH_HOME says
  blame: plugin
  link: https://github.com/kenz1117/dsh-ui-usage-billing/issues/52
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - {route: /reported/ledger, method: POST}   # control: the path comes from DSH_HOME
  - expect: {home: untouched}
  - {route: "/reported/ledger?hard-coded", method: POST}
  - expect: {home: untouched}
    fails: ~/.dsh/ledger/usage.json
  - {route: "/reported/ledger?hard-coded", method: DELETE}
