"""The MCP witness: a server whose one tool makes a fresh nonce for each call and journals it."""
