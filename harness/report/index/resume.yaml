resume.boot:
  means: The host and the plugin start a second time on the same home.
  cause: The first start left a file, folder or lock that the second trips over.
  fix: Make the start repeatable.
resume.opens:
  means: Every stored session opens in a new process.
  cause: The open session accepted a line for its log that the host refuses when it reads the log back.
  fix: See `log.valid`.
resume.turn:
  means: A turn completes after a restart.
  cause: The plugin needs state that it kept only in memory.
  fix: Rebuild it when a session resumes.
resume.tools:
  means: A session has the same tools after a restart.
  cause: A tool is registered only at the first start, or only for new sessions.
  fix: Register it for resumed sessions too.
resume.preset:
  means: A session has the same preset after a restart.
  cause: The plugin resumes the session itself, without its preset.
  fix: Mount the stored preset when you resume.
resume.history:
  means: After a restart the model is shown the earlier prompt and reply.
  cause: They were not stored, or a hook drops them.
  fix: Keep the history in the host's log.
resume.old_session:
  means: A session from before the install resumes, with its history.
  cause: The plugin expects a record that it makes only for new sessions.
  fix: Treat a missing record as empty.
resume.page:
  means: After a restart the page shows the earlier reply.
  cause: The log is refused, or the page fails to draw it.
  fix: Look at the screenshot, and at `log.valid`.
resume.upgrade:
  means: A session of an older host exports and resumes on a newer one.
  cause: The newer host cannot convert the log's format.
  fix: Report it to the host. For 0.2.1rc2 it is a known defect.
resume.engine:
  means: After a restart the engine still answers its session.
  cause: The bridge handles new sessions only, so the native model takes over.
  fix: Route resumed sessions by their stored preset.
resume.native:
  means: After a restart the native model still answers its session.
  cause: A default engine takes every resumed session.
  fix: Route resumed sessions by their stored preset.
resume.engine_session:
  means: After a restart, the engine gets `session/load` or `session/resume` for its old session. The next prompt goes
    to that session, and the engine remembers the earlier turn.
  cause: The engine's session id is kept only in memory.
  fix: Store the id on disk.
resume.replay:
  means: History that the engine replays on `session/load` is not stored twice.
  cause: The replay is taken for new output.
  fix: Ignore updates until `session/load` is answered.
resume.mcp:
  means: '`session/load` has the same MCP servers as `session/new`.'
  cause: The bridge sends an empty list, and an engine forgets servers with its process.
  fix: Send them again.
