# The wheels that we have run. `repairs` and `dead_rows` are what diagnosis.py finds in each, kept here to spare its boots.
0.2.1rc2:
  repairs: [directory-picker, patient-heartbeat]
  dead_rows: [office-to-pdf]
  defects:
    resume-older-format:
      reason: the wheel cannot resume a session of an older log format, because it lacks the worker that converts it
      says: worker.cjs

0.1.5rc1:
  repairs: [no-model-titles, preset-listing, client-bundles, patient-heartbeat]
  defects:
    accepts-unadvertised-call:
      reason: this release does not yet refuse a log with a tool call that no assistant message made
      says: HEAD gave 200 and GET 200
