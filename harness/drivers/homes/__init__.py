"""A user's own DSH home: find it, read it, and copy what is safe to run. Nothing here writes to it."""
