hooks.occasion:
  means: The host gets through what hooks listen for, such as a failed tool, an approval, a sub-agent or a compaction.
  cause: A hook assumes a field that this occasion lacks, or does not call `next`.
  fix: Handle the occasion that the message names, and pass on what you do not change.
  limit: A plugin may change an outcome on purpose, but not against the user's refusal.
