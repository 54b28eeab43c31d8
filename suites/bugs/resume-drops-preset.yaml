dsh-scenario: 1
bug:
  summary: a session that a plugin wakes without mounting its preset loses the preset's tools
  blame: plugin
  link: https://github.com/fuhefei/dsh-sentinel/issues/9
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - {new: standard, name: control}
  - prompt: hello
  - new: standard
  - prompt: hello
  - restart
  - {route: "/reported/wake?session=${session}", method: POST}
  - prompt: again
  - expect: {kept: tools}
    fails: "missing: ask_user_question"
  - use: control
  - {route: "/reported/wake?session=${session}&preset=standard", method: POST}
  - prompt: again
  - expect: {kept: tools}
