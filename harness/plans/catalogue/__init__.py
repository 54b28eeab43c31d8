"""Check many plugins, each in a process of its own, so that none can harm another."""
