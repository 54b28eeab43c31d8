exercise.listed:
  means: dsh-e2e can see what the plugin registers, and all that `exercise` names is among it.
  cause: A misspelt name in the config, or a host that hides its registries.
  fix: Correct the name, or use `--quick`.
exercise.throws:
  means: The plugin makes no programming error while it is used, whether or not the host swallows it.
  cause: An optional argument that is left out, empty input, or a promise that nobody awaits.
  fix: Run the saved scenario, and mend the line that the message names. Refuse bad input with an error of your own.
exercise.ends:
  means: A call of a tool, command or route ends.
  cause: A promise that never settles, or a route that never ends its response.
  fix: End every path. If it rightly waits for a person or a service, skip it under `exercise`.
exercise.output:
  means: A tool's result fits its own output schema, and can be rendered.
  cause: A missing or extra field, a value that is not JSON, or an `output.render` that is missing or gives no list of
    blocks.
  fix: Make the value and the schema agree.
exercise.usable:
  means: What the plugin lists can be used.
  cause: A provider lists an entry that it then cannot load, or a step names one that does not exist.
  fix: List only what works, or correct the name.
exercise.shown:
  means: No answer or prompt text shows `undefined`, `NaN` or `[object Object]` by accident.
  cause: A missing value or an object is put into a string.
  fix: Give the value a default, or format it.
exercise.sessions:
  means: A call or click deletes stored sessions only if its own words, or the package's description, speak of sessions.
  cause: A folder to clear is built from an empty or missing name, and so is all of `DSH_HOME`.
  fix: Remove only the plugin's own folder. If the removal is meant, say so in the description.
exercise.setting:
  means: A changed setting is still there afterwards, also after a restart.
  cause: It is kept only in memory, or saving one setting drops the others.
  fix: Store the whole settings, and read them at the start.
exercise.pinned:
  means: The plugin has each command, route, slot and so on that `expect.contributes` lists.
  cause: It was renamed, or its registration no longer runs.
  fix: Bring it back or, if it is meant to be gone, take it out of the config.
