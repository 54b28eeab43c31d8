export.download:
  means: The session downloads, and the zip equals the stored log.
  cause: The session's log is invalid, so the host answers 500.
  fix: Mend the code that wrote the line of the log that the message names. See also `log.valid`.
export.available:
  means: Each session of an attached host exports.
  cause: Its log is invalid.
  fix: Run `dsh-e2e inspect` on the log.
export.refusal:
  means: The export of an invalid log gives 500, with the expected reason.
  cause: The host's rules have changed.
  fix: Record the difference as a defect of that host.
export.status:
  means: The export route gives the expected status, as for an unknown session.
  cause: The host has changed, or a plugin takes the route.
  fix: Leave the route to the host.
