# What `evidence.api.gone` gives for 0.1.0-rc.8, 0.1.2rc1 and 0.1.5rc1 against the pinned host, but for the exports, which a
# host tells by itself. A member follows its service. 0.1.0-rc.8 has `Session events` without listing it.
host:
  event:
  - agent/session-start
  - credentials/updated
  - settings/updated
  - tools/code-dispatch-log
  member:
  - Session events
  - agentPresets copy
  - agentPresets read
  - agentPresets remoteExportCopy
  - agentPresets remoteExportDelete
  - agentPresets remove
  - agentPresets standingKeyFor
  - agentTeams remoteCreateTask
  - agentTeams remoteUpdateTask
  - agentTeams remoteView
  - fileReferences remoteExportList
  - jobs onJobDone
  - jobs onJobsChanged
  - permissionPresets selectFor
  - sessionPersistence append
  - sessionPersistence borrowSession
  - sessionPersistence ensureMaterialized
  - sessionPersistence inspect
  - sessionPersistence listSnapshots
  - sessionPersistence load
  - sessionPersistence prepare
  - sessionPersistence readFrom
  - sessionPersistence readRaw
  - sessionPersistence supportsRawArtifacts
  - settings get
  - settings installSection
  - settings register
  - settingsController canOpenAgentPresetDirectory
  - settingsController openAgentPresetDirectory
  - shell run
  - shell start
  - subagents drainContinuableChildren
  - subagents drainContinuableDescendants
  - subagents followup
  - subagents registerContinuableSetup
  - subagents remoteExportList
  - subagents reportFrom
  - subagents start
  - subagents startContinuable
  - userQuestions registerProvider
  - workspaceFiles readAll
  - workspaceFiles readRelated
  module:
  - '@deepseek-ai/cordis-plugin-hmr'
  - '@deepseek-ai/dsh-agent-presets'
  - '@deepseek-ai/dsh-client-runtime'
  - '@deepseek-ai/dsh-code-runtime'
  - '@deepseek-ai/dsh-code-runtime-worker-thread'
  - '@deepseek-ai/dsh-hook-protocol'
  - '@deepseek-ai/dsh-hooks-claude-code'
  - '@deepseek-ai/dsh-hooks-codex'
  - '@deepseek-ai/dsh-host-apiproxy'
  - '@deepseek-ai/dsh-invariants'
  - '@deepseek-ai/dsh-settings-file'
  - '@deepseek-ai/dsh-subagent-in-process-driver'
  - '@deepseek-ai/dsh-tool-subagent-report'
  - '@deepseek-ai/dsh-webhook'
  - '@deepseek-ai/dsh-webhook-github'
  - '@deepseek-ai/dsh-workflow-worker-thread'
  - '@deepseek-ai/node-addon-landlock-run'
  service:
  - apiProxy
  - codeRuntime
  - e2b
  - invariants
  - webRuntime
  source kind:
  - plugin
page:
  member:
  - layout closeDetails
  - layout openDetails
  - sessions open
  - sessions openSubagent
  - sessions refreshSubagents
  - sessions setSubagentCatalogOpen
  - workspaces connectWorkspace
  - workspaces createDirectory
  - workspaces listDirectory
  - workspaces openPath
  - workspaces pickDirectory
  - workspaces startSession
  module:
  - '@deepseek-ai/dsh-client-runtime/client'
  service:
  - settingsScope
  slot:
  - conversation
  - conversation.details.tool
  - conversation.message.images
  - details
  - settings.plugin.item
