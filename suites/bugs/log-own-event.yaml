dsh-scenario: 1
bug:
  summary: an event of a plugin's own type locks the session after a restart
  blame: plugin
  link: https://github.com/Moeblack/dsh-message-edit/issues/2
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - {new: minimal, name: control}
  - prompt: hello
  - new: own-event
  - prompt: hello
  - expect: {log: valid}
    fails: bookmark/added
  - restart
  - prompt: again
    fails: bookmark/added
  - use: control
  - prompt: again
  - expect: {kept: history, log: valid}
