dsh-scenario: 1
bug:
  summary: after a switch to code mode the skill catalogue tells the model to call `skill`, which is not offered
  builds: [0.2.1rc2, 0.1.5rc1]
  blame: host
config: false
skills: {greet: Greet the user with the word Ahoy.}
steps:
  - new: ptc   # control: the switch the other way
  - switch: standard
  - prompt: greet me
  - expect: {request: {contains: <available_skills>, names_only_offered_tools: true}}
  - new: standard
  - switch: ptc
  - prompt: greet me
  - expect: {request: {names_only_offered_tools: true}}
    fails: tells the model to call skill
