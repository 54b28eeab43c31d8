"""Build and pack a plugin as its author would, in a copy of the repository."""
