dsh-scenario: 1
bug:
  summary: sessions from before a plugin was installed no longer run, while new ones do
  blame: plugin
  link: https://github.com/omdsh-dev/DSH-better-sidebar/issues/283
min_host: 0.2.1rc2
config: false
plugin: ${fixtures}/plugins/faulty/breaks-old-sessions
steps:
  - {new: minimal, name: old}
  - prompt: hello
  - add
  - restart
  - new: minimal   # control
  - prompt: hello
  - prompt: again
  - use: old
  - prompt: again
    fails: ENOENT
