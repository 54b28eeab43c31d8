"""Typed records of what happened, their store, and readers of session logs."""
