# The host builds that we have run, by wheel version. A repair changes no installed file.
0.2.1rc2:
  repairs:
    - name: directory-picker
      reason: the wheel's page cannot load, because row workspace-controller fails to import a package that it holds
      preload: directory-picker.cjs
    - &patient-heartbeat
      name: patient-heartbeat
      reason: on a busy machine the host drops a client that is silent for six seconds, which can leave the page unusable
      patch: [{id: typert-gateway, config: {websocketHeartbeatIntervalMs: 600000}}]
  dead_rows: [office-to-pdf]
  defects:
    resume-older-format:
      reason: the wheel cannot resume a session of an older log format, because it lacks the worker that converts it
      says: worker.cjs

0.1.5rc1:
  repairs:
    - name: no-model-titles
      reason: the wheel does not boot, because row session-title-llm imports a package that it lacks
      patch: [{id: session-title-llm, disabled: true}]
    - name: preset-listing
      reason: the wheel finds no presets, because its packed file system lists names where the host asks for file types
      preload: preset-listing.cjs
    - name: client-bundles
      reason: the wheel's page cannot load, because the stand-ins for its packed packages declare no client bundles
      preload: client-bundles.cjs
    - *patient-heartbeat
  defects:
    accepts-unadvertised-call:
      reason: this release does not yet refuse a log with a tool call that no assistant message made
      says: HEAD gave 200 and GET 200
