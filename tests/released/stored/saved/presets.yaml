# The last step fails with
# turn.preset: preset minimal cannot finish a turn: Cannot read properties of undefined (reading 'description')
dsh-scenario: 1
title: start every preset and compare the tools
config: false
plugin: ${fixtures}/plugins/faulty/breaks-presets
steps:
  - pack
  - add: null
    overrule: true
  - compose
  - start
  - new: null
    name: main
  - chat: Say hello
  - built_in_call
  - chat: Say goodbye
  - presets
