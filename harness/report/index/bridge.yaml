bridge.permission:
  means: When the engine asks for permission, the user is asked and the engine gets the decision. A refusal stops the
    tool.
  cause: The bridge does not answer, or picks the option by its position in the list.
  fix: Choose the option by its `kind`.
bridge.image:
  means: An attached image reaches the engine, or the user is told that it does not.
  cause: Only the text of a prompt is passed on.
  fix: Send an `image` block or a link, or end the turn with an error.
bridge.file:
  means: An attached file reaches the engine, or the user is told that it does not.
  cause: Only the text of a prompt is passed on.
  fix: Send its content or a path that the engine can read.
bridge.text:
  means: A reply of 180 kB in uneven pieces arrives exactly as sent.
  cause: Pieces are trimmed, dropped as duplicates, or decoded one by one.
  fix: Join them as they are, and decode the stream as a whole.
bridge.thoughts:
  means: The engine's thoughts stand apart from its answer.
  cause: The bridge joins the chunks of thoughts with those of the answer.
  fix: Store `agent_thought_chunk` as reasoning.
bridge.plan:
  means: The session ends with the engine's last plan.
  cause: Plans are merged, or only the first is kept.
  fix: Let each plan replace the one before.
bridge.stop_reason:
  means: A reply that stopped with `max_tokens`, `refusal` or `max_turn_requests` is not shown as a complete answer.
  cause: The bridge ignores `stopReason`.
  fix: Tell the user, and keep what was said.
bridge.error:
  means: The user reads the engine's own error.
  cause: The bridge swallows the error, or replaces it with general words.
  fix: End the turn with the error's message.
bridge.fs:
  means: The `fs/*` requests that the bridge advertises work.
  cause: '`line` and `limit` are ignored, or a write is confirmed and not made.'
  fix: Implement them fully, or do not advertise them.
bridge.terminal:
  means: The `terminal/*` requests work, if the bridge advertises them.
  cause: One of the methods is missing, or loses the output or exit code.
  fix: Serve all of them, or do not advertise `terminal`.
bridge.sessions:
  means: Two turns that run at once do not get mixed up.
  cause: One variable holds the current session.
  fix: Send each update to the session of its `sessionId`.
bridge.login:
  means: For an engine that needs it, the bridge calls `authenticate` or passes the demand on.
  cause: The error of `session/new` is swallowed.
  fix: Call `authenticate` and try again, or show the error.
bridge.start:
  means: An engine that takes 6 seconds to start, prints a banner and floods stderr still answers.
  cause: The bridge's deadline is too short, a line that is not JSON ends its reader, or it never reads stderr.
  fix: Wait longer, skip such lines, and drain stderr.
bridge.revival:
  means: An engine that died is started again, with its session.
  cause: The dead connection is kept.
  fix: Drop the connection when the engine exits, and load the session in the new process.
bridge.shutdown:
  means: No engine outlives the host, even one that ignores its closed stdin.
  cause: The bridge only closes the pipe.
  fix: End the process in a disposer, or start it with the host's `subprocess` service.
