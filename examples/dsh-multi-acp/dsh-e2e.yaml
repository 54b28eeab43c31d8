# For dsh-multi-acp 0.2.1. Copy this file beside its package.json, then run `dsh-e2e run routing bridge`.
# Its values follow the plugin's sources. It is meant to show the plugin as its users have it, bugs included.
plugin: .

env:
  # The plugin looks for the host's packages in the profile that this names, by default `desktop`.
  # The host does not set it, and the headless host's profile is `web`.
  DSH_PROFILE: web
  # The default trace file is a fixed path on one machine. This covers what is traced before the config is read.
  DSH_MULTI_ACP_TRACE: ${home}/trace.log

rows:
  # This replaces the whole config of the plugin's bundle patch. A key left out returns to the code's default.
  multi-acp:
    stateDir: ${home}/multi-acp
    # The plugin does not create the trace's folder and hides write errors, so the file lies in a folder that exists.
    trace: ${home}/trace.log
    # The code's default is 300000, which ends a busy engine's turn. The bundle patch says 0, for no limit.
    promptTimeoutMs: 0
    # The bundle patch names a default engine, omp, and e2e stands in for that. With "" here, the suites would not see
    # that a resumed `standard` session goes to the default engine.
    defaultEngine: e2e
    engines:
      - id: e2e
        command: ${engine.command}
        args: ${engine.args}
        # Extra arguments would reach an engine that does not know them.
        skillDelivery: none

bridge:
  # The plugin registers acp-ID for each engine.
  preset: acp-e2e
  contract: dsh-multi-acp
  trace: ${home}/trace.log
  # It puts each permission request to the user. An engine's permissionMode only picks the engine's arguments.
  has: [permissions]
  # What the nine tool rows of `presetTools: true` give.
  tools: [
    ask_user_question, bash, edit, glob, grep, job_kill, job_list, job_output, read, read_image, skill, todo_write,
    web_search, working_directory, write
  ]
