"""Make a scenario from a reporter's session."""
