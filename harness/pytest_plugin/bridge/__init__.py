"""The `dsh_bridge` fixture."""
