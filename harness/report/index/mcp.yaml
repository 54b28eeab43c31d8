mcp.chain:
  means: A fresh nonce travels from the MCP witness to the model and back into the log or the ACP updates.
  cause: The server is not passed on, its token is dropped, or its tools are listed and never offered.
  fix: Mend the first broken link, which the message names.
mcp.control:
  means: A session that was not given the server gets no nonce.
  cause: The server is configured somewhere else too.
  fix: Remove it there.
mcp.own_config:
  means: The engine does not save a session's servers.
  cause: It writes them, with their tokens, into its own config.
  fix: Keep them with the session.
mcp.private:
  means: A session cannot use the server of another.
  cause: The engine keeps one list for all sessions.
  fix: Keep one for each.
mcp.first_prompt:
  means: A prompt that is sent at once has the tools of a server that takes a second to list them.
  cause: The engine connects in the background.
  fix: Wait for the servers before the first model request.
mcp.forwarded:
  means: '`session/new` has the enabled servers of `storages/mcp_connector.json`, as the filters choose them.'
  cause: Forwarding is off, `env` or `headers` is not a list, or the bearer token does not become a header.
  fix: Send them in ACP's form. Without the feature, put `mcp` in `bridge.without`.
mcp.served_connects:
  means: The plugin's MCP server accepts a client.
  cause: A wrong path, port or header.
  fix: Correct `expect.mcp_server`. The client sends no cookie.
mcp.served_tools:
  means: It lists the tools that the config names.
  cause: A tool is missing or renamed.
  fix: Register it, or correct the config.
mcp.served_call:
  means: A call of it has the expected result.
  cause: The handler fails.
  fix: Read the result in the message.
mcp.task_runs:
  means: Its task reaches the model, and the client gets the reply.
  cause: The agent is made with a provider and no model.
  fix: Use the host's default model.
mcp.task_tools:
  means: The task has the tools of its preset.
  cause: The agent is made without a preset.
  fix: Mount one.
mcp.task_failure:
  means: A task whose turn failed does not come back as a plain success.
  cause: The turn's ending is not read.
  fix: Return an error that holds the reason.
mcp.task_stored:
  means: After a restart the stored log holds the task and its reply, and opens.
  cause: The plugin keeps its history from the host's store.
  fix: Create the session through the host.
  limit: The restart is orderly, so a missing `sessions.flush` alone, which loses rows only in a crash, is not found.
