exercise.listed:
  means: dsh-e2e can see what the plugin registers, and every name under `exercise` in the config is among it.
  cause: A name in the config is misspelt, or the host does not show what is registered.
  fix: Correct the name, or use `--quick`.
exercise.throws:
  means: The plugin makes no programming error while it is used, whether or not the host swallows it.
  cause: The code does not expect that an optional argument is left out or that the input is empty. Or a promise that
    nobody awaits is rejected.
  fix: Run the saved scenario, and mend the line that the message names. Refuse bad input with an error of your own.
  limit: An error that you throw by hand is a refusal, and passes. An error that you catch counts only if its message
    reaches an answer or the log. An error after a guessed value counts only if no other value cures it. A
    `ReferenceError` fails whatever the input was.
exercise.ends:
  means: A call of a tool, command or route ends.
  cause: A promise never settles, or a route never ends its response.
  fix: See that every path through the code ends. If the call rightly waits for a person or a service, list it under
    `exercise.skip`.
exercise.output:
  means: A tool's result fits its own output schema and can be rendered. It holds no half of a surrogate pair, which is
    what `slice` leaves when it cuts an emoji in two.
  cause: The result lacks a field, has one too many, or is not JSON. Or `output.render` is missing, or does not return a
    list of blocks.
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
  means: A call or a click deletes no stored session that it was not given, unless its own description or the package's speaks of sessions.
    Even then it is a suspect, if its own name, description or label does not speak of removing something.
  cause: The path of a folder to clear is built from an empty or missing name, so it leads to `DSH_HOME` itself.
  fix: Remove only the plugin's own folder. If the removal is meant, say so in the description.
exercise.setting:
  means: A changed setting is still there afterwards, also after a restart.
  cause: The setting is kept only in memory, or saving one setting drops the others.
  fix: Store the whole settings, and read them at the start.
exercise.pinned:
  means: The plugin has each command, route, slot and so on that `expect.contributes` lists.
  cause: It was renamed, or its registration no longer runs.
  fix: Bring it back or, if it is meant to be gone, take it out of the config.
exercise.open_route:
  means: A stranger's request to one of the plugin's routes has no effect. It changes no stored data, starts no program,
    and gets no secret setting or text of a session. A stranger is a client with no login cookie, or with a foreign
    Origin or Host header.
  cause: The host checks the login and the Origin only for its own `/api`. A route on `webServer` has to ask for that.
  fix: Inject `connection`, and call `ctx.connection.requestRejection(request)` first. If that returns a status, answer
    with it. List a route that anyone may call under `exercise.public`.
  limit: Only requests that worked for the logged-in page are sent again. An open route with none of these effects passes.
    A GET that changes what another route answers is only a suspect, as it may count its readers.
    A stranger sends no header that may be a token of the page's, and hears a stream for half a second. A WebSocket is not tried.
exercise.data:
  means: After one write has failed, the same call works again. Data that was on disk is still there after the host is
    killed.
  cause: Writes are chained on one promise that stays rejected. Or a lock file that the killed host left behind hides
    the data.
  fix: Go on after a failed write, and expect a start after a kill.
  limit: The failed write leaves its file as it was, and the kill comes between two calls. A torn file is not tried.
exercise.worked:
  means: At least one of the plugin's own features was seen to do its work.
  cause: The plugin needs a key, a service or another plugin. Or it injects a misspelt service, or only puts files where
    an older host looked.
  fix: Add the lines of config that the report gives for each contribution, or mend what keeps it from running.
exercise.suspect:
  means: With `--strict`, no contribution is a suspect.
  cause: The evidence points at a fault that an author could also have meant, such as a control that changes nothing.
  fix: Mend it or, if it is meant, run without `--strict`.
