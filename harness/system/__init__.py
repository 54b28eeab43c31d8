"""Processes, the cache, scratch folders, waiting, redaction, YAML and errors: nothing here knows DSH."""
