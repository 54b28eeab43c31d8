"""The nightly job: what changed since the last one, and the files that set it up in a repository."""
