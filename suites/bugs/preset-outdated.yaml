dsh-scenario: 1
bug:
  summary: no session can be created with a preset that has a key from an older host
  blame: plugin
  link: https://github.com/dragonbaba/dsh-routing-suite/issues/1
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - new: reviewer   # control: the same persona, with `prefix`
  - prompt: hello
  - new: outdated
    fails: prefix
