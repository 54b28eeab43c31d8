scenario.test:
  means: A Python test's own code passes. A skipped test is inconclusive.
  cause: An `assert` failed, or the test raised an exception.
  fix: Read the line in the message.
scenario.bug:
  means: A declared bug still reproduces.
  cause: It has been fixed.
  fix: Remove `bug` and `fails`. The file is then its regression test.
scenario.absent:
  means: What a scenario expects to be absent is not there.
  cause: It was not removed, or the text also matches something else.
  fix: Remove it, or narrow the expectation.
scenario.host:
  means: The host is new enough for the scenario.
  cause: It is older than `min_host`.
  fix: Choose another with `--dsh`.
scenario.step:
  means: A step has what it needs.
  cause: An earlier step that is marked with `fails` should have provided it.
  fix: Move this step before that one.
scenario.regex:
  means: A regular expression gives its answer within three seconds.
  cause: It has a repeat inside a repeat, such as `(a+)+`.
  fix: Simplify it.
scenario.finished:
  means: The whole run took place.
  cause: It was interrupted or passed a limit, a worker crashed, or a shard is missing.
  fix: Run the rest again.
