dsh-scenario: 1
bug:
  summary: in code mode the skill catalogue tells the model to call `skill`, which is not offered
  builds: [0.2.1rc2, 0.1.5rc1]
  blame: host
config: false
skills: {greet: Greet the user with the word Ahoy.}
steps:
  - new: standard   # control
  - prompt: greet me
    replies: [{call: skill, arguments: {name: greet}}, Ahoy.]
  - expect:
      request: {contains: <available_skills>, names_only_offered_tools: true}
      result: {tool: skill, contains: the word Ahoy}
  - new: ptc
  - prompt: greet me
    replies:
      - {call: skill, arguments: {name: greet}}
      - {call: run_code, arguments: {code: "return await tools.skill({name: 'greet'})", description: Load the skill}}
      - Ahoy.
  - expect: {result: {tool: run_code, contains: the word Ahoy}}   # control: through run_code the skill loads
  - expect: {request: {names_only_offered_tools: true}}
    fails: tells the model to call skill
