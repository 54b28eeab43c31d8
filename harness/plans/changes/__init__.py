"""Say what a plugin does differently from its old version, or on a newer host."""
