"""The plan of `dsh-e2e check`."""
