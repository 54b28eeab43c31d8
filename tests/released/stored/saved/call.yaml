# The last step fails with
# exercise.throws: tool word_count: TypeError: Cannot read properties of undefined (reading 'includes')
dsh-scenario: 1
title: use each tool while nothing is stored
config: false
plugin: ./tutorial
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
  - guard: true
  - exercise: tool
    names: [word_count]
    inputs: least
