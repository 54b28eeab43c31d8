turn.starts:
  means: The host accepts the prompt.
  cause: The session's preset is broken, or its log is refused.
  fix: Mend the reason that the host gives.
turn.ends:
  means: The turn ends in time.
  cause: A tool or hook never returns, or waits for the user.
  fix: See where the timeline stops. On a slow machine, raise `timeouts.turn`.
turn.ending:
  means: The turn ends in the expected way, by default as completed.
  cause: A hook throws, or a message or tool schema is refused.
  fix: Mend the error in the message. In a scenario, `ends` names another ending.
turn.host_alive:
  means: The host does not exit during or after a turn.
  cause: An exception is not caught, or a rejected promise is not handled.
  fix: Catch errors in timers, listeners and promises that nobody awaits.
  limit: The check watches for 2 seconds after the turns. It stops sooner once the host has no short timer, request,
    program or worker left.
turn.script:
  means: The model got the scripted requests, and no others.
  cause: A reply is unused because the turn ended early, or the plugin asks the model itself.
  fix: Give one reply for each request. `model.jsonl` in the evidence lists the requests.
turn.reply:
  means: The reply holds the text.
  cause: The turn failed, or a hook rewrote the reply.
  fix: Compare the reply in the message with the expectation.
turn.request:
  means: The model's request holds, or lacks, the texts.
  cause: A prompt section is not registered for this preset.
  fix: Read the request in `model.jsonl`.
turn.tool_result:
  means: A tool call has the expected result.
  cause: The tool throws, lacks `output.render`, or breaks its own schema. Or the plugin brings a second copy of
    dsh-tools, which breaks every call. If the host's sandbox is missing, the check is inconclusive.
  fix: Mend the tool, and keep the host's packages as peer dependencies. On Linux, install bubblewrap.
turn.workspace_file:
  means: A file of the workspace exists and holds the text.
  cause: The tool resolves its path against the process's folder, not the session's.
  fix: Use the session's `cwd`.
turn.preset:
  means: Every preset can finish a turn.
  cause: One of its rows fails when it is first used.
  fix: Mend the error in the message. For a bridge's preset, set `bridge.preset`.
turn.asked:
  means: The user was asked the expected question or approval.
  cause: The plugin did not ask, or used other words.
  fix: Compare with what was asked, in the message.
turn.cancel:
  means: A cancel reaches the engine, and the turn is not shown as completed.
  cause: The bridge sends no `session/cancel`.
  fix: Send it when the turn's signal aborts.
turn.error_shown:
  means: A turn whose engine died or ran out of time ends with an error.
  cause: The bridge swallows the error.
  fix: End the turn with that error.
turn.carried:
  means: Under `doctor`, the model gets a system prompt and what the user wrote, and its reply reaches the user.
  cause: A plugin that rewrites requests or replies drops a part of them.
  fix: Switch off the culprit. Its author should pass on all that the plugin does not mean to change.
