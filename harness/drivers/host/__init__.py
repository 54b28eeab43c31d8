"""The real host: its builds and their repairs, an isolated home, RPC, sessions and plugin packages."""
