engine.start:
  means: The engine starts and answers `initialize`.
  cause: The command is wrong or lacks its ACP flag, or the engine waits for an answer on its terminal.
  fix: Read what it printed. A slow engine needs a higher `timeouts.boot`.
engine.handshake:
  means: The engine speaks version 1 of the protocol.
  cause: It answers with another version, or an error.
  fix: Use a release that speaks version 1.
engine.account:
  means: The engine works without a login, or is logged in.
  cause: It needs an account or funds.
  fix: Log in with the engine itself, then use `--own-account`.
engine.session:
  means: The engine opens, loads or resumes a session.
  cause: It refuses the MCP servers that it is given, or has lost the session.
  fix: Read its error in the message.
engine.turn:
  means: The engine answers a prompt.
  cause: It does not use the scripted model, dies or hangs.
  fix: Point it at `${model.url}` in its recipe.
engine.stdout:
  means: The engine prints only JSON-RPC on stdout.
  cause: It prints a banner or a log line there.
  fix: Print those on stderr.
engine.capability:
  means: The engine has what its recipe says that it has, and lacks the rest.
  cause: The recipe was written for another version of the engine.
  fix: Correct `lacks` in the recipe.
engine.cancel:
  means: A turn whose model hangs can be cancelled. It stops as `cancelled`, and the next turn works.
  cause: It ignores `session/cancel`.
  fix: Abort the model's request.
  limit: On a very busy machine OpenCode 1.x can, rarely, log "failed to abort ACP backing session" and carry on.
    The trigger is unknown, so that is not a declared defect.
engine.commands:
  means: The engine sends `available_commands_update`.
  cause: It has no commands.
  fix: Announce them, or add `commands` to `lacks` in the recipe.
engine.commands_captured:
  means: A bridge's commands route lists what the engine announced.
  cause: The update comes outside a turn, and the bridge drops it.
  fix: Keep it, or put `commands` in `bridge.without`.
engine.skills:
  means: The description of a skill in the workspace's `.agents/skills` reaches the model.
  cause: The engine looks for skills in another folder.
  fix: Read `.agents/skills`, or add `skills` to `lacks` in the recipe.
engine.permission:
  means: An engine that is set up to ask does ask before an MCP call, with a permission request or `elicitation/create`.
  cause: The recipe's `approval.ask` has no effect.
  fix: Correct it, or add `permission` to `lacks` in the recipe.
engine.refusal:
  means: A call that was refused is not made.
  cause: The engine ignores the user's answer.
  fix: Run a tool only after an option that allows it.
engine.tool_name:
  means: Some field of the updates about a tool call holds the tool's name.
  cause: The engine sends only a sentence as the `title`.
  fix: Add the name, or add `tool-name` to `lacks` in the recipe.
engine.memory:
  means: After a session is loaded or resumed in a new process, the engine's model gets the earlier turn.
  cause: The engine keeps the history only in memory.
  fix: Store the history.
engine.replay:
  means: The engine replays the conversation before it answers `session/load`.
  cause: It loads the session and sends no updates.
  fix: Send the history as updates first.
engine.text:
  means: A long reply arrives exactly as the engine's model sent it.
  cause: Pieces are trimmed or cut.
  fix: Pass them on as they are.
engine.thoughts:
  means: The reasoning of the engine's model is not part of the answer.
  cause: It is sent as a message chunk.
  fix: Send `agent_thought_chunk`.
engine.plan:
  means: A plan that the engine sends holds the task that its model has set.
  cause: The entries are lost on the way.
  fix: Send the whole list each time.
engine.image:
  means: If the engine advertises images, its model gets the image or is told of it.
  cause: The block is dropped.
  fix: Pass it on, or do not advertise images.
engine.file:
  means: The engine's model gets the name or the content of a `resource_link`. Every engine must accept such a link.
  cause: Only text blocks are read.
  fix: Read the link too.
engine.error:
  means: The engine reports it when its model fails.
  cause: The turn ends as usual.
  fix: Answer the prompt with an error.
engine.sessions:
  means: Two sessions at once each get their own reply.
  cause: They share state.
  fix: Keep the state of each session apart.
engine.client:
  means: If the engine asks the client for a file or a terminal, its model gets the answer.
  cause: The answer is dropped.
  fix: Return it as the tool's result.
