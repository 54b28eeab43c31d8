# What takes the place of a name that hosts have dropped. A test follows each piece of advice on the real host, with the
# function of the entry's name in fixtures/plugins/ways-out.
# `gone` has regular expressions. The advice is given only where the host has what stands under `instead`, whose name is
# ${name} in it. `says` is how the host refuses the old form, if it does so in words that do not name it.
shellExecute:
  half: host
  gone: ['member: shell (run|start)']
  instead: 'member: shell execute'
  advice: Use `const running = await shell.execute(spec)`. `await running.result()` waits for its end, and gives its exit code and output.

sessionSnapshot:
  half: host
  gone: ['member: Session events']
  instead: 'member: Session snapshotEvents'
  advice: '`session.snapshotEvents()` gives the same list, and `session.seq` its length. The host marks the former as deprecated.'

ownSourceKind:
  half: host
  gone: ['source kind: plugin']
  instead: 'source kind: user'
  advice: "Give the message a kind of your own, such as `source: { kind: 'plugin:my-plugin' }`."
  says: requires a producer-owned source kind

agentCreated:
  half: host
  gone: ['event: agent/session-start']
  instead: 'event: agent/created'
  advice: Listen for `agent/created`, which gets `{ agent, source }`.

volatileConfig:
  half: host
  gone:
    - 'member: settings (register|installSection)'
    - 'export: @deepseek-ai/dsh-settings (settingsNamespace|installSettingsSection)'
  instead: 'member: settings configure'
  advice: >-
    Declare each setting in the plugin's exported `Config` with `.volatile()`, and read it with `config.NAME.get()`.
    Its namespace is the id of the plugin's row.

describeSettings:
  half: host
  gone: ['member: settings get']
  instead: 'member: settings describe'
  advice: Use `settings.describe().find(({ ns }) => ns === ROW)?.value`, where ROW is the id of the row that has the settings.

configForms:
  half: page
  gone: ['service: settingsScope']
  instead: 'service: configForms'
  advice: Inject `configForms`. `ctx.configForms.get(ROW)` has the settings of the row with that id in `getSnapshot().value`.

openSession:
  half: page
  gone: ['member: sessions open']
  instead: 'member: uiWorkspace openSession'
  advice: Inject `uiWorkspace`, and call `ctx.uiWorkspace.openSession(id)`.

clientStore:
  half: page
  gone: ['module: @deepseek-ai/dsh-client-runtime(/client)?']
  instead: 'module: @deepseek-ai/dsh-client-store'
  advice: Take `defineStore` and `createSnapshotStore` from ${name}.

regularIcon:
  half: page
  gone: ['export: (@deepseek-ai/dsh-client-ui-primitives) (Icon[A-Za-z]+)[\dx]+']
  instead: 'export: \1 \2Regular'
  advice: Use ${name}, and give it the `size` that the old name had.
