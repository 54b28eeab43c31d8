dsh-scenario: 1
bug:
  summary: with a second copy of dsh-tools in the profile, text turns work and every tool call crashes
  blame: plugin
  link: https://github.com/988hj7tczd-oss/dsh-computer-use/issues/20
min_host: 0.2.1rc2
config: false
plugin: ${fixtures}/plugins/reported
fresh: true
steps:
  - new: minimal
  - prompt: where are we?   # control, with one copy
    replies: [{call: working_directory}, Here.]
  - {route: /reported/second-copy, method: POST}
  - restart
  - prompt: hello   # control: a turn without a call hides the bug
  - prompt: where are we now?
    replies: [{call: working_directory}, Here.]
    fails: prepare
