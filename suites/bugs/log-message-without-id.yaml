dsh-scenario: 1
bug:
  summary: an injected message without an id locks the session after a restart
  blame: plugin
  link: https://github.com/zhu1090093659/dsh-web/issues/510
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - {new: minimal, name: control}
  - prompt: hello
  - new: no-id
  - prompt: hello
  - expect: {log: valid}
    fails: user/message
  - restart
  - prompt: again
    fails: lacks an identified message
  - use: control
  - prompt: again
  - expect: {kept: history, log: valid}
