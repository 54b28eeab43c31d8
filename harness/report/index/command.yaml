command.result:
  means: A slash command gives the expected answer or refusal. A command that throws never passes.
  cause: The command is not registered for this preset, or its handler fails.
  fix: Read the answer in the message, and mend the handler or the expectation.
command.compacts:
  means: '`/compact` asks the model for a summary, and succeeds.'
  cause: A compaction hook throws, or the session has too little history.
  fix: Mend the hook, or run a turn first.
