"""YAML scenarios: their format, how they are played, and how one is made from an export."""
