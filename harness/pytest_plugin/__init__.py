"""The pytest side of the harness: fixtures, and the hooks that turn tests into a report."""
