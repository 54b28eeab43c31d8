# yaml-language-server: $schema=./dsh-e2e.schema.json
# The settings of dsh-e2e. Every key is optional.

# The plugin under test, relative to this file.
@{plugin}

# The whole config of a row of your cordis.patch.yml, by its id. ${home} is the isolated DSH_HOME.
# rows:
#   my-plugin: {stateDir: "${home}/my-plugin"}

# What the plugin must do. What is listed here fails `check` once it disappears.
@{expect}

# For a bridge to an ACP engine: the preset that must reach the engine. Give the bridge's row
# `command: "${engine.command}"` and `args: "${engine.args}"` in place of a real engine's.
@{bridge}
