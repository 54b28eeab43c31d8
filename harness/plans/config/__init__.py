"""dsh-e2e.yaml, and the settings of a run."""
