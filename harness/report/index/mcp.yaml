mcp.chain:
  means: The model can call dsh-e2e's MCP server. The random text that the server returns reaches the model, and then
    the log or the ACP updates.
  cause: The server is not passed on, its token is dropped, or its tools are listed and never offered.
  fix: Mend the first broken link, which the message names.
mcp.control:
  means: A session that was not given the MCP server cannot call it.
  cause: The server is configured somewhere else too.
  fix: Remove it there.
mcp.own_config:
  means: The engine does not save the MCP servers of a session.
  cause: It writes them, with their tokens, into its own config.
  fix: Keep them with the session.
mcp.private:
  means: A session cannot use the MCP server of another session.
  cause: The engine keeps one list for all sessions.
  fix: Keep a list for each session.
mcp.first_prompt:
  means: A prompt that is sent at once has the tools of an MCP server, even if that takes a second to list them.
  cause: The engine connects in the background.
  fix: Wait for the servers before the first model request.
mcp.forwarded:
  means: '`session/new` has the enabled servers of `storages/mcp_connector.json`, as the filters choose them.'
  cause: Forwarding is off, `env` or `headers` is not a list, or the bearer token does not become a header.
  fix: Send them in ACP's form. Without the feature, put `mcp` in `bridge.without`.
mcp.served_connects:
  means: The plugin's MCP server accepts a client.
  cause: The path, the port or a header is wrong.
  fix: Correct `expect.mcp_server`. The client sends no cookie.
mcp.served_tools:
  means: The plugin's MCP server lists the tools that the config names.
  cause: A tool is missing or renamed.
  fix: Register it, or correct the config.
mcp.served_call:
  means: A call of a tool of the plugin's MCP server has the expected result.
  cause: The handler fails.
  fix: Read the result in the message.
mcp.task_runs:
  means: A task that is given to the plugin's MCP server reaches the model, and the client gets the reply.
  cause: The agent is made with a provider and no model.
  fix: Use the host's default model.
mcp.task_tools:
  means: The agent that runs an MCP task has the tools of its preset.
  cause: The agent is made without a preset.
  fix: Mount a preset when you make the agent.
mcp.task_failure:
  means: A task whose turn failed does not come back as a plain success.
  cause: The plugin does not look at how the turn ended.
  fix: Return an error that holds the reason.
mcp.task_stored:
  means: After a restart the stored log holds the task and its reply, and opens.
  cause: The plugin keeps the task's history outside the host's store.
  fix: Create the session through the host.
  limit: The restart is orderly. So the check does not find a missing `sessions.flush`, which loses data only in a
    crash.
