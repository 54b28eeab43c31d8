plugin: .
rows:
  stream-bridge:
    program: ${engine.command}
    programArgs: ${engine.args}
    memory: ${home}/stream-bridge
bridge:
  preset: outside-agent
