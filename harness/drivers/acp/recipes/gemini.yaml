version: 0.72.0
npm: ["@google/gemini-cli@${version}"]
command: ["${node}", "${modules}/@google/gemini-cli/bundle/gemini.js", --acp, --approval-mode, "${approval}"]
own_command: [gemini, --acp]
env:
  GOOGLE_GEMINI_BASE_URL: ${model.url}
  GEMINI_API_KEY: ${model.key}
  GEMINI_CLI_TRUST_WORKSPACE: "true"
  GEMINI_CLI_NO_RELAUNCH: "true"
files:
  .gemini/settings.json:
    security: {auth: {selectedType: gemini-api-key}}
    # With no model named, it asks a second model which to use.
    model: {name: gemini-2.5-pro}
    general: {enableAutoUpdate: false, enableAutoUpdateNotification: false}
    privacy: {usageStatisticsEnabled: false}
    telemetry: {enabled: false}
approval: {ask: default, allow: yolo}
read_call:
  name: read_file
  arguments: {file_path: "${path}"}
shell_call: {name: run_shell_command, arguments: {command: "${command}"}}
lacks: [resume]
