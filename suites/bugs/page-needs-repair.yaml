dsh-scenario: 1
bug:
  summary: the wheel's page does not load as shipped
  builds: [0.2.1rc2]
  blame: host
min_host: 0.2.1rc2
config: false
steps:
  - page   # control, with the repair
  - restart:
    repairs: false
  - page:
    fails: Failed to load plugins
