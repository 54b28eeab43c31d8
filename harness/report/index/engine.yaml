engine.start:
  means: The engine starts and answers `initialize`.
  cause: A wrong command, a missing ACP flag, or a question on its terminal.
  fix: Read what it printed. A slow engine needs a higher `timeouts.boot`.
engine.handshake:
  means: It speaks protocol version 1.
  cause: It answers with another version, or an error.
  fix: Use a release that speaks version 1.
engine.account:
  means: It works without a login, or is logged in.
  cause: It needs an account or funds.
  fix: Log in with the engine itself, then use `--own-account`.
engine.session:
  means: It opens, loads or resumes a session.
  cause: It refuses the servers, or has lost the session.
  fix: Read its error in the message.
engine.turn:
  means: It answers a prompt.
  cause: It does not use the scripted model, dies or hangs.
  fix: Point it at `${model.url}` in its recipe.
engine.stdout:
  means: It prints only JSON-RPC on stdout.
  cause: A banner or log line.
  fix: Print those on stderr.
engine.capability:
  means: It has what its recipe says that it has, and lacks the rest.
  cause: Another version of the engine.
  fix: Correct `lacks`.
engine.cancel:
  means: A turn whose model stalls stops as `cancelled`, and the next turn works.
  cause: It ignores `session/cancel`.
  fix: Abort the model's request.
  limit: On a very busy machine OpenCode 1.x can, rarely, log "failed to abort ACP backing session" and carry on.
    The trigger is unknown, so that is not a declared defect.
engine.commands:
  means: It sends `available_commands_update`.
  cause: It has no commands.
  fix: Announce them, or put `commands` in `lacks`.
engine.commands_captured:
  means: A bridge's commands route lists what the engine announced.
  cause: The update comes outside a turn, and is dropped.
  fix: Keep it, or put `commands` in `bridge.without`.
engine.skills:
  means: The description of a skill in the workspace's `.agents/skills` reaches the model.
  cause: It reads another folder.
  fix: Read that one, or put `skills` in `lacks`.
engine.permission:
  means: Set up to ask, it asks before an MCP call, with a permission request or `elicitation/create`.
  cause: The recipe's `approval.ask` has no effect.
  fix: Correct it, or put `permission` in `lacks`.
engine.refusal:
  means: A call that was refused is not made.
  cause: It ignores the answer.
  fix: Run a tool only after an option that allows it.
engine.tool_name:
  means: Some field of a call's updates is the tool's name.
  cause: It sends only a sentence as the `title`.
  fix: Add the name, or put `tool-name` in `lacks`.
engine.memory:
  means: After a load or resume in a new process, its model gets the earlier turn.
  cause: It keeps history only in memory.
  fix: Store it.
engine.replay:
  means: '`session/load` replays the conversation before it is answered.'
  cause: It loads in silence.
  fix: Send the history as updates first.
engine.text:
  means: A long reply arrives exactly as its model sent it.
  cause: Pieces are trimmed or cut.
  fix: Pass them on as they are.
engine.thoughts:
  means: Its model's reasoning is not part of the answer.
  cause: It is sent as a message chunk.
  fix: Send `agent_thought_chunk`.
engine.plan:
  means: A plan that it sends holds its model's task.
  cause: The entries are lost on the way.
  fix: Send the whole list each time.
engine.image:
  means: If it advertises images, its model gets the image or word of it.
  cause: The block is dropped.
  fix: Pass it on, or do not advertise images.
engine.file:
  means: Its model gets the name or content of a `resource_link`, which every engine must take.
  cause: Only text blocks are read.
  fix: Read the link too.
engine.error:
  means: Its model's failure is reported.
  cause: The turn ends as usual.
  fix: Answer the prompt with an error.
engine.sessions:
  means: Two sessions at once each get their own reply.
  cause: They share state.
  fix: Keep it for each session.
engine.client:
  means: If it asks the client for a file or a terminal, its model gets the answer.
  cause: The answer is dropped.
  fix: Return it as the tool's result.
