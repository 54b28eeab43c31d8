tools.offered:
  means: The model's request has exactly the recorded tools.
  cause: The host or a plugin has added or removed a tool.
  fix: If that is meant, record the list with `--update-expected`.
tools.logged:
  means: The request header in the stored log has exactly the recorded tools.
  cause: The log and the request disagree, or the list has changed.
  fix: If `tools.offered` passes, report it to the host. Otherwise mend that.
tools.expected:
  means: The model is offered the tools that the config or scenario names. With no recorded list, `presets` is inconclusive.
  cause: A tool was not registered, or was renamed.
  fix: Register it, correct `expect.tools`, or record the list with `--update-expected`.
tools.preset:
  means: Every preset starts, and a session has the preset that it should.
  cause: A preset's row has a wrong module or an outdated config.
  fix: Mend the row that the message names.
tools.preset_locked:
  means: After a turn, the host refuses to switch the preset.
  cause: The host has changed, or a plugin replaces that RPC.
  fix: Refuse with `agent-preset/locked`.
tools.presets_listed:
  means: An attached host lists no preset as broken.
  cause: A preset's row has a wrong module or config.
  fix: Mend or remove that preset.
tools.hidden:
  means: No preset hides a tool of the plugin.
  cause: A preset has a tool of the same name.
  fix: Rename yours.
tools.changes:
  means: No preset is left without any tool. A plugin may add tools and remove some.
  cause: A filter or hook drops all tools.
  fix: Keep those that you do not mean to remove.
tools.instructions:
  means: The model is told to call only tools that it is offered.
  cause: A prompt names a tool that code mode hides behind `run_code`.
  fix: Word the text by what the preset offers.
tools.schema:
  means: A real provider would take the names and parameters of the plugin's tools. The host does not check them, and
    one bad tool makes the provider refuse every request.
  cause: A tool was given to `ctx.tools.register` without `defineTool`, and its parameters are a plain map, are `{}`, or
    mark a property with a boolean `required`. Or its name has a dot or is in Chinese.
  fix: Wrap the tool in `defineTool`, or write JSON Schema whose root has the type `object`.
  limit: The rules come from public reports of what DeepSeek refuses. No provider is asked, and some accept more.
tools.schema_required:
  means: With `schemas_list_required`, every object schema of the named tools has a `required` list.
  cause: All its properties are optional. That is legal, but some providers refuse the request.
  fix: Add `required`, even if it is empty.
tools.mounted:
  means: A bridge's preset has the host's file, shell and skill tools. dsh-e2e looks them up inside the host, because
    such a session may log no request.
  cause: The preset has only a row that marks it as the bridge's, and none for the tools.
  fix: Add the tools' rows, or put `tools` in `bridge.without`.
tools.kept:
  means: Under `doctor`, every preset of the host is there. Each offers the model the host's tools, and all that plugins
    have registered.
  cause: A plugin filters the tools of a request, and takes out too many.
  fix: Switch off the culprit. Its author should test the filter on each system.
  limit: It is only a note if a patch switches off a tool other than the shell, the file tools and `run_code`, or if a
    plugin holds back tools of its own.
