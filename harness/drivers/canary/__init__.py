"""Find out what dsh-e2e can see on a host, with a plugin of ours whose contributions and faults are known."""
