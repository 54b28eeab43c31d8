"""Compare two records of what a plugin does. Nothing here needs a host."""
