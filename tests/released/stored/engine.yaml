version: 3.1.0
npm: ["my-engine-${os}-${arch}@${version}"]
command: ["${node}", "${modules}/my-engine/cli.js", acp]
own_command: [my-engine, acp]
env: {MY_ENGINE_TELEMETRY: "off", MY_ENGINE_HOME: "${home}"}
files:
  .my-engine/settings.json: {baseUrl: "${model.url}/v1", apiKey: "${model.key}", approval: "${approval}"}
approval: {ask: default, allow: yolo}
mcp_calls: [{name: mcp, arguments: {server: "${server}", tool: "${tool}"}}]
read_call: {name: read_file, arguments: {file: "${path}"}}
lacks: [sse, resume]
defects:
  load: {reason: it forgets, says: does not remember, race: true}
