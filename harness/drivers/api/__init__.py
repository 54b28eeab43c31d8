"""Read what a host offers from its own data, and what a plugin's code uses of that."""
