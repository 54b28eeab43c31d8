# The last step fails with
# uninstall.history: without the plugin, the host refuses 13 of 14 sessions, such as session-d261b6df-5b46-43a7-8523-3bdf6b4603a2: failed to observe session "session-d261b6df-5b46-43a7-8523-3bdf6b4603a2": session "session-d261b6df-5b46-43a7-8523-3bdf6b4603a2" contains event type "bookmark/added" (seq 6) unknown to this harness and not marked ignorable; refusing to interpret the log — it was likely written by a newer harness (raw log: /root/.cache/dsh-e2e/homes/run-852636f9/rig-d3vxaixx/dsh/sessions/--root-.cache-dsh-e2e-homes-run-852636f9-rig-d3vxaixx-workspace--/session-d261b6df-5b46-43a7-8523-3bdf6b4603a2/session.v4.jsonl.zstd)
dsh-scenario: 1
title: restart and open the history without it
config: false
plugin: ${fixtures}/plugins/faulty/event-needs-plugin
steps:
  - pack
  - add: null
    overrule: true
  - compose
  - start
  - new: null
    name: main
  - chat: Say hello
  - built_in_call
  - chat: Say goodbye
  - use: main
  - stop
  - start
  - use: main
  - stop
  - remove
  - start
  - histories
