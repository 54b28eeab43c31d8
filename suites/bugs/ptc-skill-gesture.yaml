dsh-scenario: 1
bug:
  summary: in code mode, typing /skill in the page also tells the model to call `skill`, which is not offered
  builds: [0.2.1rc2, 0.1.5rc1]
  blame: host
config: false
skills: {greet: Greet the user with the word Ahoy.}
steps:
  - page
  - pick: ptc
  - send: /greet me please
  - expect: {preset: ptc, request: {contains: the word Ahoy}}   # control: the gesture does load the skill
  - expect: {request: {names_only_offered_tools: true}}
    fails: tells the model to call skill
