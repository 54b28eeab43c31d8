boot.ready:
  means: The host starts and prints its ready line.
  cause: An `apply` never returns, or an uncaught error ends the host.
  fix: Start slow work in `apply` without awaiting it, and catch its errors. The message ends with the last lines that
    the host printed.
boot.rows:
  means: Every enabled row is active, and nothing that a row started has thrown.
  cause: The code throws on import, in `apply` or in a `ctx.inject` callback. Or it needs a service that nothing
    provides, registers a tool or route twice, or uses the reserved name `run_code`.
  fix: Mend the innermost error, which the message gives first. Under `attach`, the reason is only in the host's own
    output.
  limit: A `ctx.inject` callback that waits for an absent service does not fail, because optional services are used that
    way.
boot.row:
  means: A row is active or inactive, as a scenario expects.
  cause: The row failed, is disabled, or has another id.
  fix: Read the row's reason in the message.
boot.loaded:
  means: The plugin adds or changes a row, so the host loads it.
  cause: Its patch is empty, or all its rows are disabled.
  fix: Insert a row in the patch. Enable a row that ships disabled under `patch` in the config.
boot.settings:
  means: Each id under `rows` in the config is a row of the host.
  cause: An id is misspelt. The host skips such an entry, so the row would run with its defaults.
  fix: Correct the id.
