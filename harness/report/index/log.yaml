log.stored:
  means: The host stores a log for the session.
  cause: A plugin replaces the store, or the session is still blank.
  fix: Keep sessions under `DSH_HOME`.
log.valid:
  means: The host will open the stored log again. If not, the export gives 500 and the history does not open after
    a restart.
  cause: The plugin has stored an event of its own type, a message without an id, or a tool call that no assistant
    message announced.
  fix: Mend the code that wrote the line of the log that the message names. `dsh-e2e inspect` shows the log.
log.turn_stored:
  means: The stored log holds the turn that the live session showed.
  cause: The bridge does not log the user's message or the turn's end.
  fix: Append both to the log.
log.turns:
  means: The stored log holds every prompt and reply so far, in order.
  cause: Lines of the log were lost in a restart or a kill.
  fix: Flush a turn before you acknowledge it.
