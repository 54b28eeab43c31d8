"""The `dsh_engine` fixture."""
