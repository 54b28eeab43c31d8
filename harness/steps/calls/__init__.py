"""Find what a plugin contributes, call it with made-up input, and keep the record."""
