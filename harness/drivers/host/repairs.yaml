# What mends a host. `symptom` is a regular expression, sought in what diagnosis.py sees of the host without any plugin.
# A repair changes no installed file: `preload` is a file in js/host/repairs/, and `patch` holds rows.
- name: directory-picker
  symptom: Cannot find package '@deepseek-ai/dsh-host-directory-picker' imported from \S*snapshot
  reason: the wheel's page cannot load, because row workspace-controller fails to import a package that it holds
  preload: directory-picker.cjs

- name: no-model-titles
  symptom: failed to import loader entry session-title-llm
  reason: the wheel does not boot, because row session-title-llm imports a package that it lacks
  patch: [{id: session-title-llm, disabled: true}]

- name: preset-listing
  symptom: isDirectory is not a function
  reason: the wheel finds no presets, because its packed file system lists names where the host asks for file types
  preload: preset-listing.cjs

- name: client-bundles
  symptom: ^its page names no client bundle
  reason: the wheel's page cannot load, because the stand-ins for its packed packages declare no client bundles
  preload: client-bundles.cjs

# Only a busy machine shows this one, so every host that has the row gets it.
- name: patient-heartbeat
  symptom: ^row typert-gateway is active
  reason: on a busy machine the host drops a client that is silent for six seconds, which can leave the page unusable
  patch: [{id: typert-gateway, config: {websocketHeartbeatIntervalMs: 600000}}]
