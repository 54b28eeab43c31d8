version: 18.2.3
npm: ["@oh-my-pi/pi-coding-agent@${version}", "@oven/bun-${os}-${cpu}@1.5.0"]
command:
  - ${modules}/@oven/bun-${os}-${cpu}/bin/bun${exe}
  - ${modules}/@oh-my-pi/pi-coding-agent/dist/cli.js
  - acp
own_command: [omp, acp]
files:
  .omp/agent/models.yml:
    providers:
      scripted:
        baseUrl: ${model.url}/v1
        apiKey: ${model.key}
        api: openai-completions
        models: [{id: m, name: m, contextWindow: 1000000, maxTokens: 4096}]
  .omp/agent/config.yml:
    modelRoles: {default: scripted/m}
    startup: {checkUpdate: false}
    marketplace: {autoUpdate: "off"}
    tools: {approvalMode: "${approval}"}
    # Each provider left on probes a local port or downloads a catalogue, and there is no switch for them all.
    disabledProviders: [
      ollama, llama.cpp, lm-studio, vllm, litellm, abliteration, aiand, aimlapi, alibaba-coding-plan,
      alibaba-token-plan, amazon-bedrock, anthropic, azure, baseten, bedrock-mantle, cerebras, cline-pass,
      cloudflare-ai-gateway, commandcode, coreweave, cursor, deepinfra, deepseek, devin, firepass, fireworks,
      github-copilot, gitlab-duo, gitlab-duo-agent, gmi-cloud, google, google-antigravity, google-gemini-cli,
      google-vertex, groq, huggingface, kilo, kimi-code, meta, minimax, minimax-cn, minimax-code, minimax-code-cn,
      mistral, moonshot, muse-code, nanogpt, novita, nvidia, ollama-cloud, openai, openai-codex, opencode-go,
      opencode-zen, openrouter, qianfan, qwen-portal, sakana, synthetic, together, umans, venice, vercel-ai-gateway,
      wafer-serverless, xai, xai-oauth, xiaomi, xiaomi-token-plan-ams, xiaomi-token-plan-cn, xiaomi-token-plan-sgp,
      yolo-auto, zai, zenmux, zhipu-coding-plan
    ]
approval: {ask: always-ask, allow: yolo}
# Its model calls an MCP tool by writing the arguments to a path.
mcp_calls:
  - name: write
    arguments: {path: "xd://mcp__${server}_${tool}", content: "{}"}
shell_call: {name: bash, arguments: {command: "${command}"}}
lacks: []
defects:
  first-prompt:
    reason: omp waits only 250 ms for a session's MCP servers, so the first prompt lacks the tools of a slower one
    says: too soon for the tool
