changes.none:
  means: With `--strict`, the plugin behaves as its old version does, and as it does on the older host.
  cause: A contribution, an answer, a request, a prompt or a screen has changed. The report lists each difference.
  fix: Undo what you did not mean to change. Run a change that you do mean without `--strict`.
