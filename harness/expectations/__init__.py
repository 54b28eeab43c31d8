"""What a user expects of a plugin, under `expect` in dsh-e2e.yaml, and the steps that find out."""
