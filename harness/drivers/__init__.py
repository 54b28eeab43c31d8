"""What acts on a host, an engine or a page, and records evidence. Nothing here gives a verdict."""
