"""What a plugin changes in the host, against a control without it."""
