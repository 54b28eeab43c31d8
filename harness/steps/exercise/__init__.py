"""Find what the plugin contributes, and use it with made-up input."""
