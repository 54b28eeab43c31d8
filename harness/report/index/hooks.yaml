hooks.occasion:
  means: The host gets through each of the occasions that hooks listen for, such as an edit, a failed tool, an approval,
    a sub-agent, a compaction or a full context.
  cause: A hook expects a field that this occasion lacks, or returns a decision of the wrong shape. If it returns
    nothing where it must pass a decision on, the host's error is reported with the hook's line.
  fix: Handle the occasion that the message names, and pass on what you do not change.
  limit: A plugin may change an outcome on purpose, but not against the user's refusal.
