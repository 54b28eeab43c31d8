# One host for the plugin faults that leave the rest of the host working.
companions:
  - ../../../fixtures/plugins/sound/notes
  - ../../../fixtures/plugins/sound/reviewer
  - ../../../fixtures/plugins/sound/word-count
  - ../../../fixtures/plugins/faulty/entry-left-out
  - ../../../fixtures/plugins/faulty/preset-old-config
  - ../../../fixtures/plugins/faulty/refused-schema
  - ../../../fixtures/plugins/faulty/rival-row
  - ../../../fixtures/plugins/reported
  - ../../../fixtures/plugins/stray-call
