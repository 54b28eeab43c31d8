"""The whole life of one plugin on the real host, and who is to blame for what goes wrong in it."""
