dsh-scenario: 1
title: Export of a session, by its state and its log
bug:
  summary: export gives 500 because the log is invalid, whether or not the session is open
  blame: plugin
  link: https://github.com/yuexps/deepseek.harness.fnos/issues/2
min_host: 0.2.1rc2
config: hosts/plugins.yaml
steps:
  - {new: minimal, name: valid}
  - prompt: hello
  - export:
    cell: [live, valid log]
  - new: minimal
  - prompt: log a stray call
  - export:
    cell: [live, invalid log]
    fails: has no advertised tool lifecycle
  - restart
  - export:
    cell: [cold, invalid log]
    fails: has no advertised tool lifecycle
  - use: valid
  - export:
    cell: [cold, valid log]
