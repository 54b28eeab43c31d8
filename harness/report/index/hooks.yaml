hooks.occasion:
  means: The host gets through what hooks listen for, such as an edit, a failed tool, an approval, a sub-agent, a compaction
    or a full context.
  cause: A hook assumes a field that this occasion lacks, or gives a decision of the wrong shape.
  fix: Handle the occasion that the message names, and pass on what you do not change.
  limit: A plugin may change an outcome on purpose, but not against the user's refusal.
