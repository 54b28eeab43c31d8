# For a command with no recipe: the variables by which engines commonly find their model.
command: [replaced by the command]
env:
  ANTHROPIC_BASE_URL: ${model.url}
  ANTHROPIC_API_KEY: ${model.key}
  DEEPSEEK_BASE_URL: ${model.url}
  DEEPSEEK_API_KEY: ${model.key}
  GOOGLE_GEMINI_BASE_URL: ${model.url}
  GEMINI_API_KEY: ${model.key}
  OPENAI_BASE_URL: ${model.url}/v1
  OPENAI_API_KEY: ${model.key}
  OPENAI_MODEL: m
  DSH_TELEMETRY_MODE: DISABLED
  PYTHONUSERBASE: ${python.userbase}
