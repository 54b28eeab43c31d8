exercise.listed:
  means: dsh-e2e can see what the plugin registers, and all that `exercise` names is among it.
  cause: A misspelt name in the config, or a host that hides its registries.
  fix: Correct the name, or use `--quick`.
exercise.throws:
  means: The plugin makes no programming error while it is used, whether or not the host swallows it.
  cause: An optional argument that is left out, empty input, or a promise that nobody awaits.
  fix: Run the saved scenario, and mend the line that the message names. Refuse bad input with an error of your own.
  limit: An error that you throw by hand is a refusal. One that you catch counts only if its message reaches an answer or
    the log. One after a guessed value counts only if no other value cures it.
exercise.ends:
  means: A call of a tool, command or route ends.
  cause: A promise that never settles, or a route that never ends its response.
  fix: End every path. If it rightly waits for a person or a service, skip it under `exercise`.
exercise.output:
  means: A tool's result fits its own output schema, can be rendered, and holds no half of a surrogate pair.
  cause: A missing or extra field, a value that is not JSON, or an `output.render` that is missing or gives no list of
    blocks.
  fix: Make the value and the schema agree.
exercise.usable:
  means: What the plugin lists can be used.
  cause: A provider lists an entry that it then cannot load, a listener misspells its event, or a step names an
    entry that does not exist.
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
exercise.open_route:
  means: A request with no login cookie, or with a foreign Origin or Host, does not change stored data, start a program,
    or get a secret setting or a session's text from one of the plugin's routes.
  cause: The host checks the login and the Origin only for its own `/api`. A route on `webServer` has to ask for that.
  fix: Inject `connection`, and answer with the status that `ctx.connection.requestRejection(request)` gives, if it gives
    one. List a route that anyone may call under `exercise.public`.
  limit: Only requests that worked for the logged-in page are sent again. An open route with none of these effects passes.
exercise.data:
  means: After one failed write the same call works again, and data that was on disk is still there after the host is
    killed.
  cause: Writes are chained on one promise that stays rejected, or a lock or mark of the killed host hides the data.
  fix: Go on after a failed write, and expect a start after a kill.
  limit: The failed write leaves its file as it was, and the kill comes between two calls. A torn file is not tried.
exercise.worked:
  means: At least one of the plugin's own features was seen to do its work.
  cause: It needs a key, a service or another plugin; a service that it injects is misspelt; or it only puts files where
    an older host looked.
  fix: Add the lines of config that the report gives for each contribution, or mend what keeps it from running.
exercise.suspect:
  means: With `--strict`, no contribution is a suspect.
  cause: The evidence points at a fault that an author could also have meant, such as a control that changes nothing.
  fix: Mend it or, if it is meant, run without `--strict`.
