"""The scripted model: scripts, the server, and one module for each wire format."""
